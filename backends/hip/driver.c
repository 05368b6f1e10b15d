/* Loads the HIP runtime, describes its cards, and matches each with the code built for it. */
#include "backends/hip/driver.h"

#include "backends/driver.h"
#include "support/bits.h"
#include "support/error.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Written once, by load(). */
struct qn_hip_functions qn_hip;
static char why_not_loaded[QN_MESSAGE_BYTES];

static void load(void) {
    static const char *const libraries[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                            "/opt/rocm/lib/libamdhip64.so", NULL};
#define SYMBOL(result, name, parameters) {"hip" #name, offsetof(struct qn_hip_functions, name)},
    static const struct qn_symbol symbols[] = {QN_HIP_FUNCTIONS(SYMBOL)};
    if (qn_driver_load(libraries, symbols, QN_COUNT(symbols), &qn_hip) != QUERN_OK)
        snprintf(why_not_loaded, sizeof why_not_loaded, "%s", quern_error());
}

quern_status qn_hip_check(unsigned result, const char *doing) {
    if (result == qn_hipSuccess)
        return QUERN_OK;
    qn_hip.GetLastError(); /* or a host program that uses HIP would take our error for its own */
    return qn_fail(result == qn_hipErrorOutOfMemory ? QUERN_NO_MEMORY : QUERN_DEVICE, "HIP could not %s: %s",
                   doing, qn_hip.GetErrorString(result));
}

quern_status qn_hip_count(unsigned *devices) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *devices = 0;
    if (why_not_loaded[0])
        return qn_fail(QUERN_DEVICE, "%s", why_not_loaded);
    int cards = 0;
    const unsigned result = qn_hip.GetDeviceCount(&cards);
    if (result != qn_hipErrorNoDevice)
        QN_TRY(qn_hip_check(result, "count the cards"));
    if (cards <= 0)
        return qn_fail(QUERN_DEVICE, "ROCm finds no card; if there is one, check your access to /dev/kfd");
    *devices = (unsigned)cards;
    return QUERN_OK;
}

struct architecture {
    char text[16];
};

/* Only hipDeviceProp_t gives it, as in "gfx942:sramecc+:xnack-". That struct's layout differs between
 * versions, but in each it is the only such text after the card's name. */
static quern_status find_architecture(int card, struct architecture *architecture) {
    enum { NAME_BYTES = 256 };
    _Alignas(16) char properties[QN_HIP_PROPERTIES_BYTES] = "";
    QN_TRY(qn_hip_check(qn_hip.GetDeviceProperties((struct hipDeviceProp_t *)properties, card),
                        "read the card's properties"));
    const char *text = memmem(properties + NAME_BYTES, sizeof properties - NAME_BYTES, "gfx", 3);
    if (!text)
        return qn_fail(QUERN_DEVICE, "HIP does not name the architecture of card %d; update ROCm", card);
    snprintf(architecture->text, sizeof architecture->text, "%.*s", (int)strcspn(text, ":"), text);
    return QUERN_OK;
}

/* The card's architecture; or, if this build has no code for that, a failure that says how to add it. */
static quern_status find_target(int card, struct architecture *target) {
    QN_TRY(find_architecture(card, target));
    char word[sizeof target->text + 2];
    snprintf(word, sizeof word, " %s ", target->text);
    if (strstr(" " QN_HIP_TARGETS " ", word))
        return QUERN_OK;
    return qn_fail(QUERN_DEVICE,
                   "card %d is %s, and this build has code for " QN_HIP_TARGETS
                   "; build with -DQUERN_HIP_TARGETS=%s",
                   card, target->text, target->text);
}

static quern_status attribute(int card, unsigned which, unsigned *value) {
    return qn_hip_check(qn_hip.DeviceGetAttribute((int *)value, which, card), "read the card's limits");
}

static quern_status find_details(int card, quern_device_details *details) {
    uint8_t uuid[16] = {0};
    char address[sizeof details->pci_address] = "";
    qn_hip.DeviceGetUuid((struct hipUUID_t *)uuid, card);
    qn_hip.DeviceGetPCIBusId(address, sizeof address - 1, card);
    qn_set_uuid(details, uuid);
    qn_set_pci_address(details, address);
    return attribute(card, qn_hipDeviceAttributeWarpSize, &details->wave_width);
}

quern_status qn_hip_describe(unsigned index, struct qn_device_facts *facts) {
    const int card = (int)index;
    struct architecture architecture;
    QN_TRY(find_target(card, &architecture));

    *facts = (struct qn_device_facts){.info = {.is_gpu = true, .has_doubles = true}, .details.vendor = "AMD"};
    snprintf(facts->target, sizeof facts->target, "%s", architecture.text);
    snprintf(facts->details.architecture, sizeof facts->details.architecture, "%s", architecture.text);
    quern_device_info *info = &facts->info;
    QN_TRY(qn_hip_check(qn_hip.DeviceTotalMem(&info->memory, card), "read the card's size"));
    QN_TRY(attribute(card, qn_hipDeviceAttributeMultiprocessorCount, &info->compute_units));
    QN_TRY(attribute(card, qn_hipDeviceAttributeMaxThreadsPerBlock, &facts->max_items));
    QN_TRY(attribute(card, qn_hipDeviceAttributeMaxSharedMemoryPerBlock, &facts->shared_bytes));
    QN_TRY(find_details(card, &facts->details));
    info->largest_buffer = info->memory;
    /* One group may have all of a compute unit's. From gfx10 on, HIP counts two that pool theirs as one. */
    facts->shared_bytes_per_unit = facts->shared_bytes * (strncmp(architecture.text, "gfx9", 4) == 0 ? 1 : 2);

    /* ROCm has no name for a card that its tables lack. */
    if (qn_hip.DeviceGetName(info->name, sizeof info->name - 1, card) != qn_hipSuccess || !info->name[0])
        snprintf(info->name, sizeof info->name, "AMD %s", architecture.text);
    int version = 0;
    qn_hip.RuntimeGetVersion(&version);
    snprintf(info->detail, sizeof info->detail, "%s, HIP %d.%d", architecture.text, version / 10000000,
             version / 100000 % 100);
    return QUERN_OK;
}
