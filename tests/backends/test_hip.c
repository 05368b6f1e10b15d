/* The HIP back end against a mock runtime, which the linker puts behind dlopen and dlsym: what needs
 * no card. */
#include "backends/backend.h"
#include "backends/hip/api.h"
#include "backends/hip/frame.h"
#include "modules/probe_integer.h"
#include "support/bits.h"
#include "support/error.h"
#include "tests/support/testing.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern const struct qn_backend qn_backend_hip;
static const struct qn_backend *const hip = &qn_backend_hip;

#ifndef QN_HIP_TARGETS
#define QN_HIP_TARGETS ""
#endif

static struct mock {
    const char *lacks;        /* a function that the library does not have */
    const char *architecture; /* of every card */
    size_t architecture_at;   /* in hipDeviceProp_t */
    int cards, current;
    int live;             /* things made and not yet destroyed */
    int makings, fail_at; /* how many were tried, and the one that fails */
    unsigned machine;     /* of the last code object, from its ELF header */
    struct launched {
        struct qk_frame frame;
        uint32_t args, groups, table;
        int card;
    } launched[8];
    int launches;
    unsigned last_error;
} mock;

static unsigned succeed(void) {
    return qn_hipSuccess;
}

static const char *get_error_string(unsigned error) {
    return error == qn_hipErrorOutOfMemory ? "out of memory" : "other";
}

static unsigned get_device_count(int *count) {
    *count = mock.cards;
    return mock.cards ? qn_hipSuccess : qn_hipErrorNoDevice;
}

static unsigned get_device(int *card) {
    *card = mock.current;
    return qn_hipSuccess;
}

static unsigned set_device(int card) {
    mock.current = card;
    return qn_hipSuccess;
}

static unsigned get_properties(char *properties) {
    snprintf(properties, 256, "gfx in a name");
    snprintf(properties + mock.architecture_at, 256, "%s", mock.architecture);
    return qn_hipSuccess;
}

/* ROCm's sixteen bytes are the digits that follow "GPU-" in rocminfo. */
static unsigned get_uuid(char *uuid) {
    for (int i = 0; i < 16; i++)
        uuid[i] = "0123456789abcdef"[i];
    return qn_hipSuccess;
}

static unsigned get_address(char *address, int capacity, int card) {
    snprintf(address, (size_t)capacity, "0000:c%d:00.0", card);
    return qn_hipSuccess;
}

static unsigned query_event(void) {
    return mock.last_error = qn_hipErrorNotReady;
}

static unsigned get_last_error(void) {
    const unsigned error = mock.last_error;
    mock.last_error = qn_hipSuccess;
    return error;
}

static unsigned get_memory(size_t *bytes) {
    *bytes = 1u << 30;
    return qn_hipSuccess;
}

static unsigned make_bytes(void **thing, size_t bytes) {
    if (++mock.makings == mock.fail_at)
        return qn_hipErrorOutOfMemory;
    *thing = test_malloc(bytes);
    mock.live++;
    return qn_hipSuccess;
}

static unsigned make(void **thing) {
    return make_bytes(thing, 1);
}

static unsigned destroy(void *thing) {
    test_free(thing);
    mock.live--;
    return qn_hipSuccess;
}

static unsigned copy(void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
    return qn_hipSuccess;
}

static unsigned load_module(void **module, const Elf64_Ehdr *image) {
    assert_memory_equal(image->e_ident, ELFMAG, SELFMAG);
    assert_int_equal(image->e_machine, EM_AMDGPU);
    assert_int_equal(image->e_ident[EI_ABIVERSION], 2); /* code object version 4 */
    mock.machine = image->e_flags & 0xFF;
    return make(module);
}

static unsigned get_function(void **function, void *module) {
    *function = module;
    return qn_hipSuccess;
}

static unsigned launch_kernel(void *function, unsigned groups, unsigned grid_y, unsigned grid_z,
                              unsigned items, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                              void *stream, void **parameters, void **extra) {
    (void)stream, (void)shared_bytes;
    assert_true(function && !parameters && grid_y * grid_z * block_y * block_z == 1);
    assert_true((uint64_t)groups * items <= UINT32_MAX);
    assert_int_equal(*(const size_t *)extra[3], sizeof(struct qk_frame) + 4);
    struct launched *launched = &mock.launched[mock.launches++];
    memcpy(launched, extra[1], sizeof(struct qk_frame) + 4);
    launched->groups = groups;
    launched->card = mock.current;
    memcpy(&launched->table, launched->frame.table, 4);
    return qn_hipSuccess;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__wrap_dlopen(const char *name, int flags);
void *__wrap_dlsym(void *library, const char *name);

void *__wrap_dlopen(const char *name, int flags) {
    (void)flags;
    return strncmp(name, "libamdhip64.so.", 15) == 0 ? &mock : NULL;
}

/* A mock leaves out the last parameters where it has no use for them, as the calling convention allows. */
void *__wrap_dlsym(void *library, const char *name) {
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"hipGetErrorString", (void *)get_error_string},
        {"hipGetDeviceCount", (void *)get_device_count},
        {"hipGetDevice", (void *)get_device},
        {"hipSetDevice", (void *)set_device},
        {"hipGetDeviceProperties", (void *)get_properties},
        {"hipDeviceGetUuid", (void *)get_uuid},
        {"hipDeviceGetPCIBusId", (void *)get_address},
        {"hipEventQuery", (void *)query_event},
        {"hipGetLastError", (void *)get_last_error},
        {"hipDeviceTotalMem", (void *)get_memory},
        {"hipMemGetInfo", (void *)get_memory},
        {"hipMalloc", (void *)make_bytes},
        {"hipHostMalloc", (void *)make_bytes},
        {"hipEventCreate", (void *)make},
        {"hipFree", (void *)destroy},
        {"hipHostFree", (void *)destroy},
        {"hipEventDestroy", (void *)destroy},
        {"hipModuleUnload", (void *)destroy},
        {"hipMemcpyAsync", (void *)copy},
        {"hipModuleLoadData", (void *)load_module},
        {"hipModuleGetFunction", (void *)get_function},
        {"hipModuleLaunchKernel", (void *)launch_kernel},
    };
    if (library != &mock || (mock.lacks && strcmp(name, mock.lacks) == 0))
        return NULL;
    for (size_t i = 0; i < QN_COUNT(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    return (void *)succeed;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Two cards of the build's first target, with the properties of ROCm 5. */
static void begin(void) {
    static char first[16];
    if (!hip->open)
        skip(); /* this build has no HIP */
    snprintf(first, sizeof first, "%.*s", (int)strcspn(QN_HIP_TARGETS, " "), QN_HIP_TARGETS);
    mock = (struct mock){.architecture = first, .architecture_at = 396, .cards = 2};
    unsigned count = 0;
    assert_int_equal(hip->count(&count), QUERN_OK);
    assert_int_equal(count, 2);
}

/* The runtime is loaded once in a process, so this test comes first and has a process of its own. */
static void a_runtime_that_lacks_a_function_is_reported(void **state) {
    (void)state;
    if (!hip->open)
        skip();
    const pid_t child = fork();
    if (child == 0) {
        unsigned count = 0;
        mock.lacks = "hipEventRecord";
        _exit(hip->count(&count) != QUERN_DEVICE || !strstr(quern_error(), "lacks hipEventRecord"));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static void a_host_with_no_card_is_reported(void **state) {
    (void)state;
    begin();
    mock.cards = 0;
    quern_context *context = NULL;
    assert_int_equal(quern_context_create(&(quern_options){.device = "hip"}, &context), QUERN_DEVICE);
    assert_non_null(strstr(quern_error(), "no card"));
}

static void a_card_with_no_code_is_reported_and_gets_none(void **state) {
    (void)state;
    begin();
    static const char *const others[] = {"gfx94", "gfx11000", "gfx803:xnack-"};
    for (size_t i = 0; i < QN_COUNT(others); i++) {
        mock.architecture = others[i];
        quern_context *context = NULL;
        assert_int_equal(quern_context_create(&(quern_options){.device = "hip"}, &context), QUERN_DEVICE);
    }
    assert_non_null(strstr(quern_error(), "-DQUERN_HIP_TARGETS=gfx803"));
    assert_int_equal(mock.machine, 0);
}

static quern_status launch(void *device, uint32_t groups, uint32_t table) {
    static char memory[64];
    const uint32_t args = 42;
    void *code;
    struct qn_device_facts facts;
    QN_TRY(hip->describe(0, &facts));
    const quern_module *module = qn_kernel_probe_integer_product.module;
    const quern_image *image = module->images;
    while (strcmp(image->target, facts.target) != 0)
        image++;
    QN_TRY(hip->load(device, module, image, &code));
    const quern_status status = hip->launch(device, NULL,
                                            &(struct qn_launch){.kernel = &qn_kernel_probe_integer_product,
                                                                .groups = groups,
                                                                .items = 256,
                                                                .buffers = {[1] = {memory, 16}},
                                                                .args = &args,
                                                                .args_bytes = sizeof args,
                                                                .table = &table,
                                                                .table_bytes = sizeof table,
                                                                .code = code});
    hip->unload(device, code);
    return status;
}

/* The machine numbers are LLVM's EF_AMDGPU_MACH. The architecture lies at 1160 in the struct of ROCm 6. */
static void each_card_gets_the_code_of_its_architecture(void **state) {
    (void)state;
    begin();
    static const struct {
        const char *target, *architecture;
        unsigned machine;
    } cards[] = {{"gfx90a", "gfx90a:sramecc+:xnack-", 0x3F},
                 {"gfx942", "gfx942:sramecc+:xnack-", 0x4C},
                 {"gfx1030", "gfx1030", 0x36},
                 {"gfx1100", "gfx1100", 0x41},
                 {"gfx1201", "gfx1201", 0x4E}};
    for (size_t i = 0; i < 2 * QN_COUNT(cards); i++) {
        mock.architecture = cards[i / 2].architecture;
        mock.architecture_at = i % 2 ? 1160 : 396;
        mock.launches = 0;
        void *device = NULL;
        const bool built = strstr(QN_HIP_TARGETS, cards[i / 2].target) != NULL;
        assert_int_equal(hip->describe(0, &(struct qn_device_facts){0}), built ? QUERN_OK : QUERN_DEVICE);
        if (!built)
            continue;
        assert_int_equal(hip->open(0, 0, &device), QUERN_OK);
        assert_int_equal(launch(device, 1, 0), QUERN_OK);
        assert_int_equal(mock.machine, cards[i / 2].machine);
        hip->close(device);
    }
}

static void a_huge_launch_runs_in_parts_and_the_callers_card_stays_current(void **state) {
    (void)state;
    begin();
    void *device = NULL;
    assert_int_equal(hip->open(1, 0, &device), QUERN_OK);
    assert_int_equal(launch(device, 1 << 25, 99), QUERN_OK);
    assert_int_equal(mock.launches, 3);
    uint32_t done = 0;
    for (const struct launched *part = mock.launched; part < mock.launched + 3; done += part++->groups) {
        assert_int_equal(part->frame.first_group, done);
        assert_int_equal(part->frame.groups, 1 << 25);
        assert_true(part->frame.buffers[1] && !part->frame.buffers[0]);
        assert_true(part->args == 42 && part->table == 99 && part->card == 1);
    }
    assert_int_equal(done, 1 << 25);
    hip->close(device);
    assert_int_equal(mock.current, 0);
}

static void each_refusal_is_a_clean_error_that_leaks_nothing(void **state) {
    (void)state;
    begin();
    int n = 0;
    for (quern_status status = QUERN_NO_MEMORY; status != QUERN_OK;) {
        mock.makings = 0;
        mock.fail_at = ++n;
        void *device = NULL;
        status = hip->open(1, 0, &device);
        if (status == QUERN_OK) {
            status = launch(device, 1, 0);
            hip->close(device);
        }
        assert_int_equal(status, mock.makings < n ? QUERN_OK : QUERN_NO_MEMORY);
        assert_true(mock.live == 0 && mock.current == 0);
    }
    assert_true(n > 4);
}

static void the_card_can_be_kept_current_for_another_library(void **state) {
    (void)state;
    begin();
    void *device = NULL;
    assert_ok(hip->open(1, 0, &device));
    assert_ok(hip->make_current(device));
    assert_int_equal(mock.current, 1);
    hip->restore_current(device);
    assert_int_equal(mock.current, 0);
    hip->close(device);
}

static void each_card_tells_its_own_identity(void **state) {
    (void)state;
    begin();
    quern_device_details details;
    assert_ok(quern_device_describe("hip:1", &details));
    assert_string_equal(details.uuid, "30313233-3435-3637-3839-616263646566");
    assert_string_equal(details.pci_address, "0000:c1:00.0");
}

static void polling_pending_work_leaves_no_error_for_the_host_program(void **state) {
    (void)state;
    begin();
    void *device = NULL;
    bool happened = true;
    assert_ok(hip->open(1, 0, &device));
    assert_ok(hip->event_poll(device, NULL, &happened));
    assert_true(!happened && mock.last_error == qn_hipSuccess && mock.current == 0);
    hip->close(device);
}

static void the_child_of_a_fork_never_calls_the_runtime(void **state) {
    (void)state;
    begin();
    quern_context *context = context_with((quern_options){.device = "hip:1"});
    quern_buffer *buffer = NULL;
    const pid_t child = fork();
    if (child == 0) {
        const int live = mock.live;
        const bool refused =
            quern_buffer_create(context, 64, &buffer) == QUERN_DEVICE && strstr(quern_error(), "forked");
        quern_context_destroy(context);
        _exit(!refused || mock.live != live);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_ok(quern_buffer_create(context, 64, &buffer));
    quern_buffer_destroy(buffer);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_runtime_that_lacks_a_function_is_reported),
        cmocka_unit_test(a_host_with_no_card_is_reported),
        cmocka_unit_test(a_card_with_no_code_is_reported_and_gets_none),
        cmocka_unit_test(each_card_gets_the_code_of_its_architecture),
        cmocka_unit_test(a_huge_launch_runs_in_parts_and_the_callers_card_stays_current),
        cmocka_unit_test(each_refusal_is_a_clean_error_that_leaks_nothing),
        cmocka_unit_test(the_card_can_be_kept_current_for_another_library),
        cmocka_unit_test(each_card_tells_its_own_identity),
        cmocka_unit_test(polling_pending_work_leaves_no_error_for_the_host_program),
        cmocka_unit_test(the_child_of_a_fork_never_calls_the_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
