/* Loads the ICD loader, lists the devices of all its platforms, and describes them. */
#include "backends/driver.h"
#include "backends/opencl/opencl.h"
#include "support/bits.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_PLATFORMS = 16,
    MAX_DEVICES = 64,
    /* NVIDIA counts a few bytes of its own against each kernel's local memory. */
    NVIDIA_LOCAL_RESERVE = 256,
};

/* Written once, by load(). */
struct qn_cl_functions qn_cl;
static cl_device_id found[MAX_DEVICES];
static unsigned found_count;
static char why_none[QN_MESSAGE_BYTES];

/* A device's number of any unsigned type; 0 if it will not say. Hosts are little-endian. */
static uint64_t number(cl_device_id device, uint32_t what) {
    uint64_t value = 0;
    return qn_cl.GetDeviceInfo(device, what, sizeof value, &value, NULL) == 0 ? value : 0;
}

/* Some drivers claim that a CPU device is of every type. */
static bool is_gpu(cl_device_id device) {
    return (number(device, QN_CL_DEVICE_TYPE) & (QN_CL_DEVICE_TYPE_GPU | QN_CL_DEVICE_TYPE_CPU)) ==
           QN_CL_DEVICE_TYPE_GPU;
}

/* Lists GPUs first, so that "opencl" names one if there is one. A platform that fails adds none. */
static quern_status find_devices(void) {
    const uint64_t types = QN_CL_DEVICE_TYPE_GPU | QN_CL_DEVICE_TYPE_ACCELERATOR | QN_CL_DEVICE_TYPE_CPU;
    cl_platform_id platforms[MAX_PLATFORMS];
    uint32_t platform_count = 0;
    if (qn_cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != 0 || platform_count == 0)
        return qn_fail(QUERN_DEVICE, "the ICD loader finds no platform; install the vendor's OpenCL driver");
    cl_device_id all[MAX_DEVICES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < qn_min(platform_count, MAX_PLATFORMS) && count < MAX_DEVICES; i++) {
        uint32_t more = 0;
        if (qn_cl.GetDeviceIDs(platforms[i], types, MAX_DEVICES - count, all + count, &more) == 0)
            count = (uint32_t)qn_min(count + more, MAX_DEVICES);
    }
    for (int gpus = 1; gpus >= 0; gpus--)
        for (uint32_t i = 0; i < count; i++)
            if (is_gpu(all[i]) == gpus)
                found[found_count++] = all[i];
    return count ? QUERN_OK : qn_fail(QUERN_DEVICE, "no installed OpenCL driver finds a device");
}

static void load(void) {
    static const char *const libraries[] = {"libOpenCL.so.1", NULL};
#define SYMBOL(result, name, parameters) {"cl" #name, offsetof(struct qn_cl_functions, name)},
    static const struct qn_symbol symbols[] = {QN_CL_FUNCTIONS(SYMBOL)};
    if (qn_driver_load(libraries, symbols, QN_COUNT(symbols), &qn_cl) != QUERN_OK ||
        find_devices() != QUERN_OK)
        snprintf(why_none, sizeof why_none, "%s", quern_error());
}

quern_status qn_cl_count(unsigned *devices) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *devices = found_count;
    return found_count ? QUERN_OK : qn_fail(QUERN_DEVICE, "%s", why_none);
}

/* A driver refuses to cut a string short, so these two ask with room to spare. */
static void device_text(cl_device_id device, uint32_t what, char *text, size_t bytes) {
    char whole[1024] = "";
    qn_cl.GetDeviceInfo(device, what, sizeof whole - 1, whole, NULL);
    snprintf(text, bytes, "%s", whole + strspn(whole, " "));
}

static void platform_text(cl_platform_id platform, uint32_t what, char *text, size_t bytes) {
    char whole[1024] = "";
    qn_cl.GetPlatformInfo(platform, what, sizeof whole - 1, whole, NULL);
    snprintf(text, bytes, "%s", whole);
}

void qn_cl_identify(unsigned index, struct qn_cl_identity *identity) {
    cl_device_id device = found[index];
    cl_platform_id platform = NULL;
    qn_cl.GetDeviceInfo(device, QN_CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    identity->device = device;
    identity->platform = platform;
    platform_text(platform, QN_CL_PLATFORM_NAME, identity->platform_name, sizeof identity->platform_name);
    platform_text(platform, QN_CL_PLATFORM_VERSION, identity->platform_version,
                  sizeof identity->platform_version);
    device_text(device, QN_CL_DEVICE_NAME, identity->name, sizeof identity->name);
    device_text(device, QN_CL_DEVICE_VERSION, identity->version, sizeof identity->version);
    device_text(device, QN_CL_DRIVER_VERSION, identity->driver_version, sizeof identity->driver_version);
    identity->local_bytes =
        (uint32_t)qn_min(number(identity->device, QN_CL_DEVICE_LOCAL_MEM_SIZE), UINT32_MAX);
    identity->is_gpu = is_gpu(device);
    identity->is_oclgrind = strcmp(identity->platform_name, "Oclgrind") == 0;
    identity->serial =
        !identity->is_gpu && !identity->is_oclgrind; /* which checks kernels as a GPU runs them */
    identity->takes_ptx = strcmp(identity->platform_name, "NVIDIA CUDA") == 0;
}

/* What keeps a device from running our kernels, or NULL. */
static const char *obstacle(const struct qn_cl_identity *identity) {
    char profile[32];
    device_text(identity->device, QN_CL_DEVICE_PROFILE, profile, sizeof profile);
    if (strverscmp(identity->version, "OpenCL 1.2") < 0)
        return "is older than OpenCL 1.2; update its driver";
    if (strcmp(profile, "FULL_PROFILE") != 0)
        return "has only OpenCL's embedded profile";
    if (!number(identity->device, QN_CL_DEVICE_AVAILABLE))
        return "is not available, says its driver";
    if (!number(identity->device, QN_CL_DEVICE_COMPILER_AVAILABLE))
        return "has a driver with no compiler";
    return number(identity->device, QN_CL_DEVICE_ENDIAN_LITTLE) ? NULL : "is big-endian";
}

static unsigned max_items(cl_device_id device) {
    size_t by_dimension[8] = {QN_CL_MAX_ITEMS};
    qn_cl.GetDeviceInfo(device, QN_CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof by_dimension, by_dimension, NULL);
    const uint64_t most = qn_min(by_dimension[0], number(device, QN_CL_DEVICE_MAX_WORK_GROUP_SIZE));
    return (unsigned)qn_bit(qn_log2(qn_min(most, QN_CL_MAX_ITEMS) | 1));
}

/* Drivers say "unified" also of memory that the firmware has set aside, which is not the host's. That shows
 * only where it is larger than what is left. */
static bool shares_host_memory(cl_device_id device) {
    return is_gpu(device) && number(device, QN_CL_DEVICE_HOST_UNIFIED_MEMORY) &&
           number(device, QN_CL_DEVICE_GLOBAL_MEM_SIZE) <=
               (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
}

/* All of these are extensions. Oclgrind, for one, reports a query that it does not know as our fault. */
static quern_device_details details_of(const struct qn_cl_identity *identity) {
    cl_device_id device = identity->device;
    char extensions[8192] = "";
    qn_cl.GetDeviceInfo(device, QN_CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL);
    quern_device_details details = {.wave_width = !identity->is_gpu};
    device_text(device, QN_CL_DEVICE_VENDOR, details.vendor, sizeof details.vendor);
    if (strstr(extensions, "cl_nv_device_attribute_query"))
        details.wave_width = (unsigned)number(device, QN_CL_DEVICE_WARP_SIZE_NV);
    if (identity->is_gpu && strstr(extensions, "cl_amd_device_attribute_query"))
        details.wave_width = (unsigned)number(device, QN_CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    uint8_t uuid[16] = {0};
    if (strstr(extensions, "cl_khr_device_uuid"))
        qn_cl.GetDeviceInfo(device, QN_CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL);
    qn_set_uuid(&details, uuid);
    struct {
        uint32_t domain, bus, device, function;
    } pci;
    if (strstr(extensions, "cl_khr_pci_bus_info") &&
        qn_cl.GetDeviceInfo(device, QN_CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci, NULL) == 0)
        snprintf(details.pci_address, sizeof details.pci_address, "%04x:%02x:%02x.%x", pci.domain, pci.bus,
                 pci.device, pci.function);
    return details;
}

quern_status qn_cl_describe(unsigned index, struct qn_device_facts *facts) {
    struct qn_cl_identity identity;
    qn_cl_identify(index, &identity);
    const char *why = obstacle(&identity);
    if (why)
        return qn_fail(QUERN_DEVICE, "%s %s", identity.name, why);

    cl_device_id device = identity.device;
    *facts = (struct qn_device_facts){
        .target = "opencl",
        .info = {.is_gpu = identity.is_gpu,
                 .has_doubles = number(device, QN_CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
                 .compute_units = (unsigned)number(device, QN_CL_DEVICE_MAX_COMPUTE_UNITS),
                 .memory = number(device, QN_CL_DEVICE_GLOBAL_MEM_SIZE),
                 .largest_buffer = number(device, QN_CL_DEVICE_MAX_MEM_ALLOC_SIZE)},
        .details = details_of(&identity),
        .max_items = max_items(device),
        .shared_bytes = identity.local_bytes - (identity.takes_ptx ? NVIDIA_LOCAL_RESERVE : 0),
        .shares_host_memory = shares_host_memory(device),
    };
    snprintf(facts->info.name, sizeof facts->info.name, "%s", identity.name);
    snprintf(facts->info.detail, sizeof facts->info.detail, "%s, driver %s", identity.platform_name,
             identity.driver_version);
    return QUERN_OK;
}
