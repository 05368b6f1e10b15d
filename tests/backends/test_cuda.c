/* The CUDA back end against a mock driver, put in place of the loaded one: cards and drivers unlike any at
 * hand. */
#include "backends/backend.h"
#include "backends/cuda/driver.h"
#include "modules/probe_integer.h"
#include "support/bits.h"
#include "support/host.h"
#include "tests/support/testing.h"

#include <stdio.h>

#ifdef QN_CUDA_OLDEST_TARGET

extern const struct qn_backend qn_backend_cuda;

enum { NO_BINARY_FOR_GPU = 209 };
static const struct qn_backend *const cuda = &qn_backend_cuda;
static struct qn_device_facts facts;

/* Uploads and launches wait in a queue, and are done as late as the driver's documents allow. */
static struct mock {
    int target, version, pushed, fault;
    bool integrated, has_code;
    struct command {
        const uint32_t *table; /* to upload; or NULL for a launch */
        size_t words;
        uint32_t expected;
    } queue[4096];
    size_t queued, done;
    uint32_t first_word, last_word; /* of the table on the card */
} mock;

static void run_until(size_t end) {
    for (; mock.done < end; mock.done++) {
        const struct command *command = &mock.queue[mock.done];
        if (command->table)
            mock.first_word = command->table[0], mock.last_word = command->table[command->words - 1];
        else
            assert_true(mock.first_word == command->expected && mock.last_word == command->expected);
    }
}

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
    *value = attribute == CU_ATTRIBUTE_CAPABILITY_MAJOR   ? mock.target / 10
             : attribute == CU_ATTRIBUTE_CAPABILITY_MINOR ? mock.target % 10
             : attribute == CU_ATTRIBUTE_INTEGRATED       ? mock.integrated
             : attribute == CU_ATTRIBUTE_WARP_SIZE        ? 32
                                                          : card;
    return CU_SUCCESS;
}

static int get_uuid(uint8_t *uuid, int card) {
    for (int i = 0; i < 16; i++)
        uuid[i] = (uint8_t)(0x11 * i + card);
    return CU_SUCCESS;
}

static int get_address(char *address, int capacity, int card) {
    snprintf(address, (size_t)capacity, "0000:3B:00.%d", card);
    return CU_SUCCESS;
}

static int get_memory(size_t *bytes, int card) {
    *bytes = (size_t)(card + 1) << 50;
    return CU_SUCCESS;
}

static int get_version(int *version) {
    *version = mock.version;
    return CU_SUCCESS;
}

static int get_error_string(int error, const char **text) {
    *text = error == NO_BINARY_FOR_GPU ? "no kernel image" : NULL;
    return CU_SUCCESS;
}

static int retain(void **context, int card) {
    *context = &mock.pushed;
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
    mock.pushed--;
    return CU_SUCCESS;
}

static int load_module(void **module, const void *image) {
    *module = (void *)image;
    return mock.has_code ? CU_SUCCESS : NO_BINARY_FOR_GPU;
}

static int succeed(void *thing) {
    (void)thing;
    return CU_SUCCESS;
}

static int get_function(void **function, void *module, const char *name) {
    (void)name;
    *function = module;
    return CU_SUCCESS;
}

static int get_global(void **memory, size_t *bytes, void *module, const char *name) {
    (void)bytes;
    return get_function(memory, module, name);
}

static int set_attribute(void *function, int attribute, int value) {
    (void)attribute, (void)value;
    return succeed(function);
}

static int get_free_memory(size_t *free_bytes, size_t *total_bytes) {
    *free_bytes = *total_bytes = 1;
    return CU_SUCCESS;
}

static int upload(void *to, const void *from, size_t bytes, void *stream) {
    (void)to, (void)stream;
    mock.queue[mock.queued++] = (struct command){.table = from, .words = bytes / 4};
    return CU_SUCCESS;
}

static int launch(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                  unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters,
                  void **extra) {
    (void)function, (void)shared_bytes, (void)stream, (void)extra;
    assert_int_equal(grid_x * grid_y * grid_z * block_x * block_y * block_z, 1);
    mock.queue[mock.queued++] = (struct command){.expected = *(const uint32_t *)parameters[1]};
    return CU_SUCCESS;
}

static int create_event(void **event, unsigned flags) {
    (void)flags;
    *event = test_calloc(1, sizeof(size_t));
    return CU_SUCCESS;
}

static int destroy_event(void *event) {
    test_free(event);
    return CU_SUCCESS;
}

static int record_event(void *event, void *stream) {
    (void)stream;
    *(size_t *)event = mock.queued;
    return CU_SUCCESS;
}

static int wait_for_event(void *event) {
    run_until(*(const size_t *)event);
    return CU_SUCCESS;
}

static int query_event(void *event) {
    return mock.fault ? mock.fault : mock.done < *(const size_t *)event ? CU_ERROR_NOT_READY : CU_SUCCESS;
}

static int add_callback(void *stream, void (*callback)(void *, int, void *), void *user, unsigned flags) {
    assert_int_equal(flags, 0);
    callback(stream, mock.fault, user);
    return CU_SUCCESS;
}
// NOLINTEND(readability-non-const-parameter)

static void begin(void) {
    mock = (struct mock){.target = QN_CUDA_OLDEST_TARGET, .version = QN_CUDA_TOOLKIT, .has_code = true};
    qn_cuda = (struct qn_cuda_driver){.cuDeviceGet = get_card,
                                      .cuDeviceGetName = get_name,
                                      .cuDeviceGetAttribute = get_attribute,
                                      .cuDeviceGetUuid = get_uuid,
                                      .cuDeviceGetPCIBusId = get_address,
                                      .cuDeviceTotalMem = get_memory,
                                      .cuDriverGetVersion = get_version,
                                      .cuGetErrorString = get_error_string,
                                      .cuDevicePrimaryCtxRetain = retain,
                                      .cuDevicePrimaryCtxRelease = release,
                                      .cuCtxPushCurrent = push,
                                      .cuCtxPopCurrent = pop,
                                      .cuMemGetInfo = get_free_memory,
                                      .cuMemcpyHtoDAsync = upload,
                                      .cuModuleLoadData = load_module,
                                      .cuModuleUnload = succeed,
                                      .cuModuleGetFunction = get_function,
                                      .cuModuleGetGlobal = get_global,
                                      .cuFuncSetAttribute = set_attribute,
                                      .cuLaunchKernel = launch,
                                      .cuStreamAddCallback = add_callback,
                                      .cuEventQuery = query_event,
                                      .cuEventCreate = create_event,
                                      .cuEventDestroy = destroy_event,
                                      .cuEventRecord = record_event,
                                      .cuEventSynchronize = wait_for_event};
}

static void *open_card(void) {
    void *device = NULL;
    assert_ok(cuda->open(0, 0, &device));
    return device;
}

static void close_card(void *device) {
    cuda->close(device);
    assert_int_equal(mock.pushed, 0);
}

static void an_old_card_is_told_which_nvcc_builds_for_it(void **state) {
    (void)state;
    begin();
    mock.target = 37;
    assert_refused(cuda->describe(0, &facts), QUERN_DEVICE, "Card 0 is sm_37, which is too old");
    mock.target = 61;
    if (mock.target < QN_CUDA_OLDEST_TARGET)
        assert_refused(cuda->describe(0, &facts), QUERN_DEVICE, "CUDA 12.9 and -DQUERN_CUDA_TARGETS=61");
    mock.target = 75;
    if (mock.target < QN_CUDA_OLDEST_TARGET)
        assert_refused(cuda->describe(0, &facts), QUERN_DEVICE, "build with -DQUERN_CUDA_TARGETS=75");
}

static void ptx_needs_a_driver_as_new_as_nvcc_and_machine_code_does_not(void **state) {
    (void)state;
    begin();
    mock.version -= 10;
    assert_ok(cuda->describe(0, &facts));
    mock.target++;
    assert_ok(cuda->describe(0, &facts));
    mock.target = 200;
    assert_refused(cuda->describe(0, &facts), QUERN_DEVICE, "sm_200, for which this build has only PTX");
    mock.version += 10;
    assert_ok(cuda->describe(0, &facts));
}

static void code_that_the_driver_refuses_is_reported(void **state) {
    (void)state;
    begin();
    mock.has_code = false;
    void *device = open_card();
    void *code;
    assert_refused(
        cuda->load(device, qn_kernel_probe_integer_product.module, &(quern_image){"cuda", "", NULL}, &code),
        QUERN_DEVICE, "QUERN_CUDA_TARGETS): no kernel image");
    close_card(device);
}

static void each_launch_sees_its_own_table_however_late_it_is_read(void **state) {
    (void)state;
    begin();
    void *device = open_card();
    void *code;
    assert_ok(
        cuda->load(device, qn_kernel_probe_integer_product.module, &(quern_image){"cuda", "", NULL}, &code));
    uint32_t table[QK_MAX_TABLE_BYTES / 4];
    for (uint32_t k = 0; k < QN_COUNT(mock.queue) / 2; k++) {
        const size_t words = k % 3 ? 1 + k * 61 % QN_COUNT(table) : QN_COUNT(table);
        table[0] = table[words - 1] = k;
        assert_ok(cuda->launch(device, NULL,
                               &(struct qn_launch){.kernel = &qn_kernel_probe_integer_product,
                                                   .code = code,
                                                   .groups = 1,
                                                   .items = 1,
                                                   .args = &k,
                                                   .args_bytes = sizeof k,
                                                   .table = table,
                                                   .table_bytes = 4 * words}));
        assert_true(k > 12 || mock.done == 0); /* the host runs well ahead */
    }
    assert_true(mock.done > mock.queued / 2);
    run_until(mock.queued);
    cuda->unload(device, code);
    close_card(device);
}

static void an_integrated_card_has_the_memory_that_the_host_has(void **state) {
    (void)state;
    begin();
    uint64_t bytes = 0;
    void *device = open_card(), *memory = NULL;
    assert_ok(cuda->free_bytes(device, &bytes));
    assert_int_equal(bytes, 1);
    close_card(device);

    mock.integrated = true;
    device = open_card();
    assert_ok(cuda->free_bytes(device, &bytes));
    assert_in_range(bytes, 1 << 20, qn_host_memory("").total);
    assert_refused(cuda->allocate(device, qn_host_memory("").total, &memory), QUERN_NO_MEMORY, "host memory");
    close_card(device);
}

static void the_context_can_be_kept_current_for_another_library(void **state) {
    (void)state;
    begin();
    void *device = open_card();
    assert_ok(cuda->make_current(device));
    assert_int_equal(mock.pushed, 1);
    cuda->restore_current(device);
    close_card(device);
}

static void an_error_that_lasts_says_to_restart(void **state) {
    (void)state;
    begin();
    static const int lasting[] = {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
    for (size_t k = 0; k < QN_COUNT(lasting); k++)
        assert_refused(qn_cuda_check(lasting[k], "wait"), QUERN_DEVICE, "restart the process");
    assert_refused(qn_cuda_check(701, "launch"), QUERN_DEVICE, "error 701");
    assert_null(strstr(quern_error(), "restart"));
}

static void a_card_is_named_as_the_system_names_it(void **state) {
    (void)state;
    begin();
    assert_ok(cuda->describe(0, &facts));
    assert_string_equal(facts.details.uuid, "00112233-4455-6677-8899-aabbccddeeff");
    assert_string_equal(facts.details.pci_address, "0000:3b:00.0");
    assert_int_equal(facts.details.wave_width, 32);
}

static void check_outcome(struct qn_notice *notice, bool succeeded) {
    assert_int_equal(succeeded, !mock.fault);
    notice->deliver = NULL;
}

static void polls_and_callbacks_tell_pending_work_from_a_fault(void **state) {
    (void)state;
    begin();
    void *device = open_card();
    size_t event = 1;
    bool happened = true;
    assert_ok(cuda->event_poll(device, &event, &happened));
    assert_false(happened);
    mock.done = 1;
    assert_ok(cuda->event_poll(device, &event, &happened));
    assert_true(happened);
    for (int faulty = 0; faulty < 2; faulty++) {
        struct qn_notice notice = {check_outcome};
        mock.fault = faulty ? CU_ERROR_ILLEGAL_ADDRESS : CU_SUCCESS;
        assert_ok(cuda->stream_notify(device, NULL, &notice));
        assert_true(notice.deliver == NULL);
    }
    assert_refused(cuda->event_poll(device, &event, &happened), QUERN_DEVICE, "restart the process");
    close_card(device);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_card_is_named_as_the_system_names_it),
    cmocka_unit_test(polls_and_callbacks_tell_pending_work_from_a_fault),
    cmocka_unit_test(an_old_card_is_told_which_nvcc_builds_for_it),
    cmocka_unit_test(ptx_needs_a_driver_as_new_as_nvcc_and_machine_code_does_not),
    cmocka_unit_test(code_that_the_driver_refuses_is_reported),
    cmocka_unit_test(each_launch_sees_its_own_table_however_late_it_is_read),
    cmocka_unit_test(an_integrated_card_has_the_memory_that_the_host_has),
    cmocka_unit_test(the_context_can_be_kept_current_for_another_library),
    cmocka_unit_test(an_error_that_lasts_says_to_restart),
};

#else

static void the_cuda_back_end(void **state) {
    (void)state;
    print_message("skipped: this build has no CUDA back end\n");
    skip();
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(the_cuda_back_end)};

#endif

int main(void) {
    return cmocka_run_group_tests(tests, NULL, NULL);
}
