/* The CUDA back end against a mock driver, put in place of the loaded one: cards that the build has no code
 * for. */
#include "backends/backend.h"
#include "backends/cuda/driver.h"
#include "tests/support/testing.h"

#include <stdio.h>

#ifdef QN_CUDA_OLDEST_TARGET

extern const struct qn_backend qn_backend_cuda;

enum { NO_BINARY_FOR_GPU = 209 };
static int major_version, pushed;

// NOLINTBEGIN(readability-non-const-parameter): the driver's signatures
static int get_card(int *card, int ordinal) {
    *card = ordinal;
    return CU_SUCCESS;
}

static int get_name(char *name, int capacity, int card) {
    snprintf(name, (size_t)capacity, "Card %d", card);
    return CU_SUCCESS;
}

static int get_attribute(int *value, int attribute, int card) {
    *value = attribute == CU_ATTRIBUTE_CAPABILITY_MAJOR ? major_version : card;
    return CU_SUCCESS;
}

static int get_memory(size_t *bytes, int card) {
    *bytes = (size_t)(card + 1) << 30;
    return CU_SUCCESS;
}

static int get_version(int *version) {
    *version = 13000;
    return CU_SUCCESS;
}

static int get_error_string(int error, const char **text) {
    *text = error == NO_BINARY_FOR_GPU ? "no kernel image" : NULL;
    return CU_SUCCESS;
}

static int retain(void **context, int card) {
    *context = &pushed;
    return card;
}

static int release(int card) {
    return card;
}

static int push(void *context) {
    ++*(int *)context;
    return CU_SUCCESS;
}

static int pop(void **context) {
    *context = NULL;
    pushed--;
    return CU_SUCCESS;
}

static int load_module(void **module, const void *image) {
    (void)module, (void)image;
    return NO_BINARY_FOR_GPU;
}
// NOLINTEND(readability-non-const-parameter)

static void a_card_without_code_is_reported(void **state) {
    (void)state;
    qn_cuda = (struct qn_cuda_driver){.cuDeviceGet = get_card,
                                      .cuDeviceGetName = get_name,
                                      .cuDeviceGetAttribute = get_attribute,
                                      .cuDeviceTotalMem = get_memory,
                                      .cuDriverGetVersion = get_version,
                                      .cuGetErrorString = get_error_string,
                                      .cuDevicePrimaryCtxRetain = retain,
                                      .cuDevicePrimaryCtxRelease = release,
                                      .cuCtxPushCurrent = push,
                                      .cuCtxPopCurrent = pop,
                                      .cuModuleLoadData = load_module};
    struct qn_device_facts facts;
    major_version = 6;
    assert_refused(qn_backend_cuda.describe(0, &facts), QUERN_DEVICE,
                   "Card 0 is sm_60, and this build has code for");

    /* A later card needs the driver to compile our PTX, which an old driver may refuse. */
    void *device = NULL;
    major_version = 20;
    assert_ok(qn_backend_cuda.describe(0, &facts));
    assert_ok(qn_backend_cuda.open(0, 0, &device));
    assert_refused(qn_backend_cuda.launch(device, NULL, &(struct qn_launch){.groups = 1, .items = 1}),
                   QUERN_DEVICE, "QUERN_CUDA_TARGETS): no kernel image");
    qn_backend_cuda.close(device);
    assert_int_equal(pushed, 0);
}

#else

static void a_card_without_code_is_reported(void **state) {
    (void)state;
    print_message("skipped: this build has no CUDA back end\n");
    skip();
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_card_without_code_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
