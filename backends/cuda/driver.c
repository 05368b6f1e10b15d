/* Loads libcuda once, puts its errors into words, and describes its cards. */
#include "backends/cuda/driver.h"

#include "backends/driver.h"
#include "support/bits.h"
#include "support/error.h"

#include <pthread.h>
#include <stdio.h>

enum { OLDEST_TARGET_OF_CUDA_12 = 50, OLDEST_TARGET_OF_CUDA_13 = 75 };

struct qn_cuda_driver qn_cuda;
static char why_not[QN_MESSAGE_BYTES];

/* CUDA 12.9 is version 12090. */
static int major_of(int version) {
    return version / 1000;
}

static int minor_of(int version) {
    return version % 1000 / 10;
}

static quern_status start(void) {
#define SYMBOL(name, suffix, parameters) {#name suffix, offsetof(struct qn_cuda_driver, name)},
    static const struct qn_symbol symbols[] = {QN_CUDA_FUNCTIONS(SYMBOL)};
    static const char *const libraries[] = {"libcuda.so.1", NULL};
    QN_TRY(qn_driver_load(libraries, symbols, QN_COUNT(symbols), &qn_cuda));
    const int result = qn_cuda.cuInit(0);
    if (result == CU_ERROR_NO_DEVICE)
        return qn_fail(QUERN_DEVICE, "the driver finds no card");
    if (result == CU_ERROR_NOT_INITIALIZED)
        return qn_fail(
            QUERN_DEVICE,
            "CUDA could not start (error %d), as happens after a fork from a process that had used it",
            result);
    QN_TRY(qn_cuda_check(result, "start the driver"));
    int version = 0;
    QN_TRY(qn_cuda_check(qn_cuda.cuDriverGetVersion(&version), "read the driver's version"));
    if (major_of(version) < major_of(QN_CUDA_TOOLKIT))
        return qn_fail(
            QUERN_DEVICE,
            "the driver is for CUDA %d and this build for CUDA %d; update the driver, or build with "
            "an older nvcc",
            major_of(version), major_of(QN_CUDA_TOOLKIT));
    return QUERN_OK;
}

static void start_once(void) {
    if (start() != QUERN_OK)
        snprintf(why_not, sizeof why_not, "%s", quern_error());
}

static quern_status load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    return why_not[0] ? qn_fail(QUERN_DEVICE, "%s", why_not) : QUERN_OK;
}

/* What follows an error's description. After the errors of a kernel that went wrong, cuda.h says, all CUDA
 * work in the process fails. */
static const char *remedy(int result) {
    static const int lasting[] = {CU_ERROR_CONTAINED,
                                  CU_ERROR_ILLEGAL_ADDRESS,
                                  CU_ERROR_ASSERT,
                                  CU_ERROR_HARDWARE_STACK,
                                  CU_ERROR_ILLEGAL_INSTRUCTION,
                                  CU_ERROR_MISALIGNED_ADDRESS,
                                  CU_ERROR_INVALID_ADDRESS_SPACE,
                                  CU_ERROR_INVALID_PC,
                                  CU_ERROR_LAUNCH_FAILED,
                                  CU_ERROR_TENSOR_MEMORY_LEAK,
                                  CU_ERROR_MPS_CLIENT_TERMINATED,
                                  CU_ERROR_EXTERNAL_DEVICE};
    if (result == CU_ERROR_LAUNCH_TIMEOUT)
        return "; a watchdog stopped a kernel, so restart the process, on a card that drives no display";
    for (size_t k = 0; k < QN_COUNT(lasting); k++)
        if (result == lasting[k])
            return "; every later use of the card fails too, so restart the process";
    return "";
}

quern_status qn_cuda_check(int result, const char *doing) {
    if (result == CU_SUCCESS)
        return QUERN_OK;
    const char *text = NULL;
    qn_cuda.cuGetErrorString(result, &text);
    return qn_fail(result == CU_ERROR_OUT_OF_MEMORY ? QUERN_NO_MEMORY : QUERN_DEVICE,
                   "CUDA could not %s: %s (error %d)%s", doing, text ? text : "no description", result,
                   remedy(result));
}

static int attribute(int card, int which) {
    int value = 0;
    qn_cuda.cuDeviceGetAttribute(&value, which, card);
    return value;
}

quern_status qn_cuda_count(unsigned *devices) {
    QN_TRY(load());
    int cards = 0;
    QN_TRY(qn_cuda_check(qn_cuda.cuDeviceGetCount(&cards), "count the cards"));
    *devices = (unsigned)cards;
    return cards ? QUERN_OK : qn_fail(QUERN_DEVICE, "the driver finds no card");
}

/* Machine code runs on its own target, and on later ones of the same major version. */
static bool has_machine_code(int target) {
    static const int built[] = {QN_CUDA_TARGETS};
    for (size_t k = 0; k < QN_COUNT(built); k++)
        if (built[k] / 10 == target / 10 && built[k] <= target)
            return true;
    return false;
}

/* Refuses a card that this build has no code for, so that "auto" passes it over. A driver runs machine code
 * from any nvcc of its major version, but compiles no PTX from a later minor one. */
static quern_status check_code(const char *name, int target, int driver) {
    if (target < OLDEST_TARGET_OF_CUDA_12)
        return qn_fail(QUERN_DEVICE,
                       "%s is sm_%d, which is too old for the CUDA back end; try --device opencl", name,
                       target);
    if (target < QN_CUDA_OLDEST_TARGET)
        return qn_fail(
            QUERN_DEVICE,
            "%s is sm_%d, and this build has code for sm_%d and later; build with %s-DQUERN_CUDA_TARGETS=%d",
            name, target, QN_CUDA_OLDEST_TARGET,
            target < OLDEST_TARGET_OF_CUDA_13 ? "the nvcc of CUDA 12.9 and " : "", target);
    if (!has_machine_code(target) && driver < QN_CUDA_TOOLKIT)
        return qn_fail(QUERN_DEVICE,
                       "%s is sm_%d, for which this build has only PTX of CUDA %d.%d, and the driver is for "
                       "CUDA %d.%d; update the driver, or build with -DQUERN_CUDA_TARGETS=%d",
                       name, target, major_of(QN_CUDA_TOOLKIT), minor_of(QN_CUDA_TOOLKIT), major_of(driver),
                       minor_of(driver), target);
    return QUERN_OK;
}

/* The UUID of a MIG instance is its own, not its card's. */
static quern_device_details details_of(int card) {
    quern_device_details details = {.vendor = "NVIDIA",
                                    .wave_width = (unsigned)attribute(card, CU_ATTRIBUTE_WARP_SIZE)};
    uint8_t uuid[16] = {0};
    char address[sizeof details.pci_address] = "";
    qn_cuda.cuDeviceGetUuid(uuid, card);
    qn_cuda.cuDeviceGetPCIBusId(address, sizeof address - 1, card);
    qn_set_uuid(&details, uuid);
    qn_set_pci_address(&details, address);
    return details;
}

quern_status qn_cuda_describe(unsigned index, struct qn_device_facts *facts) {
    int card = 0, version = 0;
    size_t memory = 0;
    QN_TRY(qn_cuda_check(qn_cuda.cuDeviceGet(&card, (int)index), "find the card"));
    QN_TRY(qn_cuda_check(qn_cuda.cuDeviceTotalMem(&memory, card), "read the card's size"));
    *facts = (struct qn_device_facts){
        .info = {.is_gpu = true,
                 .has_doubles = true,
                 .compute_units = (unsigned)attribute(card, CU_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                 .memory = memory,
                 .largest_buffer = memory},
        .details = details_of(card),
        .target = "cuda",
        .max_items = (unsigned)attribute(card, CU_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .shared_bytes = (uint32_t)attribute(card, CU_ATTRIBUTE_SHARED_PER_BLOCK_OPTIN),
        .shared_bytes_per_unit = (uint32_t)attribute(card, CU_ATTRIBUTE_SHARED_PER_MULTIPROCESSOR),
        .shares_host_memory = attribute(card, CU_ATTRIBUTE_INTEGRATED) != 0,
    };
    quern_device_info *info = &facts->info;
    QN_TRY(
        qn_cuda_check(qn_cuda.cuDeviceGetName(info->name, sizeof info->name, card), "read the card's name"));
    qn_cuda.cuDriverGetVersion(&version);
    const int target =
        10 * attribute(card, CU_ATTRIBUTE_CAPABILITY_MAJOR) + attribute(card, CU_ATTRIBUTE_CAPABILITY_MINOR);
    /* Other cards have the instruction, but few units for doubles, as do some models of these; and the PTX is
     * for a card without it. */
    facts->has_fast_double_tiles = (target == 80 || target == 90 || target == 100) &&
                                   has_machine_code(target) &&
                                   attribute(card, CU_ATTRIBUTE_SINGLE_TO_DOUBLE_RATIO) <= 4;
    snprintf(facts->details.architecture, sizeof facts->details.architecture, "sm_%d", target);
    snprintf(info->detail, sizeof info->detail, "sm_%d, driver for CUDA %d.%d", target, major_of(version),
             minor_of(version));
    return check_code(info->name, target, version);
}
