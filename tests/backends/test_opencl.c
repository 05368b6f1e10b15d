/* What is particular to OpenCL: building, caching, and drivers unlike the one at hand, for which these tests
 * replace entries of the loader's table. They run on the first OpenCL device, and are skipped without one. */
#include "backends/opencl/opencl.h"
#include "quern/uhash.h"
#include "tests/backends/scratch.h"
#include "tests/support/uhash.h"

#include <unistd.h>

extern const struct qn_backend qn_backend_opencl;

static const char SOURCE[] = "QK_ENTRY(mark, uint, 1) { QK_BUFFER_AT(0, uint)[1] = 7; }";

static struct qn_cl_functions real;
static struct qn_cl_identity identity;
static cl_context context;
static int from_source, from_binary;

static cl_program count_source(cl_context in, uint32_t count, const char **texts, const size_t *lengths,
                               int32_t *code) {
    from_source++;
    return real.CreateProgramWithSource(in, count, texts, lengths, code);
}

static cl_program count_binary(cl_context in, uint32_t count, const cl_device_id *devices,
                               const size_t *lengths, const unsigned char **binaries, int32_t *statuses,
                               int32_t *code) {
    from_binary++;
    return real.CreateProgramWithBinary(in, count, devices, lengths, binaries, statuses, code);
}

static int open_device(void **state) {
    (void)state;
    unsigned count = 0;
    if (qn_cl_count(&count) != QUERN_OK)
        return 0;
    real = qn_cl;
    qn_cl_identify(0, &identity);
    int32_t code = 0;
    context = qn_cl.CreateContext(NULL, 1, &identity.device, NULL, NULL, &code);
    return code;
}

static int close_device(void **state) {
    (void)state;
    return context ? qn_cl.ReleaseContext(context) : 0;
}

static void begin(void) {
    if (!context)
        skip();
    qn_cl = real;
    qn_cl.CreateProgramWithSource = count_source;
    qn_cl.CreateProgramWithBinary = count_binary;
    from_source = from_binary = 0;
}

/* Builds SOURCE and runs it on a buffer of one or two words; gives the last. */
static uint32_t build_and_run(const struct qn_cl_identity *as, size_t words) {
    cl_program program = NULL;
    assert_int_equal(qn_cl_build(context, as, "trial", SOURCE, 1, &program), QUERN_OK);
    int32_t code = 0;
    cl_kernel kernel = qn_cl.CreateKernel(program, "qk_mark", &code);
    cl_command_queue queue = qn_cl.CreateCommandQueue(context, as->device, 0, &code);
    cl_mem buffer = qn_cl.CreateBuffer(context, QN_CL_MEM_READ_WRITE, 4 * words, NULL, &code);
    const uint64_t zeros[QK_MAX_BUFFERS] = {0};
    const size_t one = 1, sizes[] = {sizeof zeros, 8, 16, 4}; /* of what follows the buffers */
    for (uint32_t i = 0; i < QK_MAX_BUFFERS; i++)
        code |= qn_cl.SetKernelArg(kernel, i, sizeof(cl_mem), i == 0 ? (const void *)&buffer : zeros);
    for (uint32_t i = 0; i < 4; i++)
        code |= qn_cl.SetKernelArg(kernel, QK_MAX_BUFFERS + i, sizes[i], i == 2 ? NULL : zeros);
    uint32_t last = 0;
    code |= qn_cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    code |= qn_cl.EnqueueReadBuffer(queue, buffer, true, 4 * (words - 1), 4, &last, 0, NULL, NULL);
    assert_int_equal(code, 0);
    qn_cl.ReleaseMemObject(buffer);
    qn_cl.ReleaseCommandQueue(queue);
    qn_cl.ReleaseKernel(kernel);
    qn_cl.ReleaseProgram(program);
    return last;
}

static void expect_builds(const struct qn_cl_identity *as, int sources, int binaries) {
    from_source = from_binary = 0;
    assert_int_equal(build_and_run(as, 2), 7);
    assert_int_equal(from_source, sources);
    assert_int_equal(from_binary, binaries);
}

static void a_program_is_built_once_for_each_driver(void **state) {
    (void)state;
    begin();
    expect_builds(&identity, 1, 0);
    expect_builds(&identity, 0, 1);
    struct qn_cl_identity updated = identity;
    updated.driver_version[0] ^= 1;
    expect_builds(&updated, 1, 0);
    assert_int_equal(quern_clear_cache(), QUERN_OK);
    expect_builds(&identity, 1, 0);
}

static void a_damaged_program_is_rebuilt_and_never_reaches_the_driver(void **state) {
    (void)state;
    begin();
    char path[256];
    expect_builds(&identity, 1, 0);
    assert_int_equal(matches("quern/*", path), 1);
    flip_byte(path, -100);
    expect_builds(&identity, 1, 0);
    expect_builds(&identity, 0, 1);
}

static cl_program refuse_binary(cl_context in, uint32_t count, const cl_device_id *devices,
                                const size_t *lengths, const unsigned char **binaries, int32_t *statuses,
                                int32_t *code) {
    (void)in, (void)count, (void)devices, (void)lengths, (void)binaries;
    from_binary++;
    *(statuses ? statuses : code) = -42;
    return NULL;
}

static void a_program_that_the_driver_refuses_is_rebuilt(void **state) {
    (void)state;
    begin();
    expect_builds(&identity, 1, 0);
    qn_cl.CreateProgramWithBinary = refuse_binary;
    expect_builds(&identity, 1, 1);
}

static void nvidias_line_numbers_become_the_users(void **state) {
    (void)state;
    int before = 0;
    FILE *prelude = fopen(FIXTURES "/../../backends/opencl/language.h", "r");
    for (int byte; prelude && (byte = fgetc(prelude)) != EOF;)
        before += byte == '\n';
    assert_true(prelude && fclose(prelude) == 0);
    char log[128];
    snprintf(log, sizeof log, "<kernel>:%d:4: error: x\n<kernel>:2:1: note\n<kernel>:%d:9: error: y",
             before + 3, before + 5);
    char *placed = qn_cl_place_errors(log, "#line 1 \"a.h\"\n\nx\n#line 20 \"b.c\"\ny\n");
    assert_string_equal(placed, "a.h:2:4: error: x\n<kernel>:2:1: note\nb.c:20:9: error: y");
    free(placed);
}

static void a_failed_build_gives_the_compilers_log(void **state) {
    (void)state;
    begin();
    cl_program program = NULL;
    assert_int_equal(qn_cl_build(context, &identity, "trial", "no_such_type x;", 1, &program), QUERN_INVALID);
    assert_null(program);
    assert_non_null(strstr(quern_error(), "trial"));
    assert_non_null(strstr(quern_error(), "no_such_type"));
    assert_int_equal(matches("quern/*", NULL), 0);
}

/* One answer of the device is replaced. */
static struct {
    uint32_t what;
    const void *value;
    size_t bytes;
} lie;

static int32_t tell_lie(cl_device_id device, uint32_t what, size_t room, void *value, size_t *bytes) {
    if (what != lie.what)
        return real.GetDeviceInfo(device, what, room, value, bytes);
    memcpy(value, lie.value, lie.bytes);
    return 0;
}

static quern_status describe_with(uint32_t what, const void *value, size_t bytes,
                                  struct qn_device_facts *facts) {
    lie.what = what;
    lie.value = value;
    lie.bytes = bytes;
    qn_cl.GetDeviceInfo = tell_lie;
    const quern_status status = qn_cl_describe(0, facts);
    qn_cl.GetDeviceInfo = real.GetDeviceInfo;
    return status;
}

static struct qn_device_facts facts_with(uint32_t what, uint64_t value) {
    struct qn_device_facts facts;
    assert_int_equal(describe_with(what, &value, sizeof value, &facts), QUERN_OK);
    return facts;
}

static void a_devices_limits_are_reported(void **state) {
    (void)state;
    begin();
    assert_false(facts_with(QN_CL_DEVICE_DOUBLE_FP_CONFIG, 0).info.has_doubles);
    assert_true(facts_with(QN_CL_DEVICE_TYPE, QN_CL_DEVICE_TYPE_GPU | 1).info.is_gpu);
    assert_false(facts_with(QN_CL_DEVICE_TYPE, QN_CL_DEVICE_TYPE_CPU).info.is_gpu);
    assert_false(facts_with(QN_CL_DEVICE_TYPE, 15).info.is_gpu);
    assert_int_equal(facts_with(QN_CL_DEVICE_MAX_MEM_ALLOC_SIZE, 5UL << 30).info.largest_buffer, 5UL << 30);
    assert_int_equal(facts_with(QN_CL_DEVICE_MAX_WORK_GROUP_SIZE, 4096).max_items, 256);
    assert_int_equal(facts_with(QN_CL_DEVICE_MAX_WORK_GROUP_SIZE, 96).max_items, 64);
    assert_int_equal(facts_with(QN_CL_DEVICE_MAX_WORK_ITEM_SIZES, 32).max_items, 32);
    assert_in_range(facts_with(QN_CL_DEVICE_LOCAL_MEM_SIZE, 32768).shared_bytes, 32000, 32768);
}

static uint64_t gpu_memory;

static int32_t pose_as_integrated(cl_device_id device, uint32_t what, size_t room, void *value,
                                  size_t *bytes) {
    const uint64_t answer = what == QN_CL_DEVICE_TYPE                  ? QN_CL_DEVICE_TYPE_GPU
                            : what == QN_CL_DEVICE_HOST_UNIFIED_MEMORY ? 1
                            : what == QN_CL_DEVICE_GLOBAL_MEM_SIZE     ? gpu_memory
                                                                       : 0;
    if (!answer)
        return real.GetDeviceInfo(device, what, room, value, bytes);
    memcpy(value, &answer, sizeof answer);
    return 0;
}

static void an_integrated_gpu_takes_the_hosts_memory(void **state) {
    (void)state;
    begin();
    struct qn_device_facts facts;
    qn_cl.GetDeviceInfo = pose_as_integrated;
    gpu_memory = 1UL << 50; /* so it must be set aside */
    assert_ok(qn_cl_describe(0, &facts));
    assert_false(facts.shares_host_memory);

    void *device = NULL, *memory = NULL;
    uint64_t bytes = 0;
    gpu_memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    assert_ok(qn_backend_opencl.open(0, 0, &device));
    assert_ok(qn_backend_opencl.free_bytes(device, &bytes));
    assert_in_range(bytes, 1, gpu_memory - 1);
    assert_refused(qn_backend_opencl.allocate(device, gpu_memory, &memory), QUERN_NO_MEMORY, "host memory");
    qn_backend_opencl.close(device);
}

static void a_device_that_cannot_run_our_kernels_says_why(void **state) {
    (void)state;
    begin();
    struct qn_device_facts facts;
    assert_int_equal(describe_with(QN_CL_DEVICE_VERSION, "OpenCL 1.1 Mesa", 16, &facts), QUERN_DEVICE);
    assert_non_null(strstr(quern_error(), "older than OpenCL 1.2"));
    assert_int_equal(describe_with(QN_CL_DEVICE_VERSION, "OpenCL 1.2 x", 13, &facts), QUERN_OK);
    assert_int_equal(describe_with(QN_CL_DEVICE_VERSION, "OpenCL 3.0 ", 12, &facts), QUERN_OK);
    assert_int_equal(describe_with(QN_CL_DEVICE_PROFILE, "EMBEDDED_PROFILE", 17, &facts), QUERN_DEVICE);
    assert_int_equal(describe_with(QN_CL_DEVICE_COMPILER_AVAILABLE, "\0\0\0", 4, &facts), QUERN_DEVICE);
    assert_non_null(strstr(quern_error(), "no compiler"));
}

static int32_t find_no_room(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                            size_t offset, size_t bytes, uint32_t count, const cl_event *after,
                            cl_event *event) {
    (void)queue, (void)buffer, (void)pattern, (void)pattern_bytes, (void)offset, (void)bytes;
    (void)count, (void)after, (void)event;
    return QN_CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static void memory_that_a_driver_only_promises_is_refused_at_once(void **state) {
    (void)state;
    begin();
    void *device = NULL, *memory = NULL;
    assert_int_equal(qn_backend_opencl.open(0, 0, &device), QUERN_OK);
    qn_cl.EnqueueFillBuffer = find_no_room;
    assert_int_equal(qn_backend_opencl.allocate(device, 4096, &memory), QUERN_NO_MEMORY);
    qn_cl = real;
    assert_int_equal(qn_backend_opencl.allocate(device, 1UL << 50, &memory), QUERN_NO_MEMORY);
    assert_int_equal(qn_backend_opencl.allocate(device, 4096, &memory), QUERN_OK);
    qn_backend_opencl.release(device, memory);
    qn_backend_opencl.close(device);
}

static uint64_t filled_to;

static int32_t follow_fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                           size_t offset, size_t bytes, uint32_t count, const cl_event *after,
                           cl_event *event) {
    (void)queue, (void)buffer, (void)count, (void)after, (void)event;
    assert_int_equal(offset, filled_to);
    assert_in_range(bytes, 1, 1 << 30);
    assert_true(offset % pattern_bytes == 0 && bytes % pattern_bytes == 0);
    assert_int_equal(((const uint8_t *)pattern)[pattern_bytes - 1], 7);
    filled_to += bytes;
    return 0;
}

static void a_huge_fill_reaches_the_driver_in_aligned_pieces(void **state) {
    (void)state;
    begin();
    int32_t code = 0;
    cl_command_queue queue = qn_cl.CreateCommandQueue(context, identity.device, 0, &code);
    qn_cl.EnqueueFillBuffer = follow_fill;
    filled_to = 3;
    assert_int_equal(qn_backend_opencl.fill(NULL, queue, (struct qn_span){NULL, 3}, 7, 16UL << 30), QUERN_OK);
    assert_int_equal(filled_to, 3 + (16UL << 30));
    qn_cl.ReleaseCommandQueue(queue);
}

/* The limits that the driver gives each kernel, and holds it to. */
static size_t kernel_work_items;
static uint64_t kernel_local_bytes;

static int32_t limit_kernel(cl_kernel kernel, cl_device_id device, uint32_t what, size_t room, void *value,
                            size_t *bytes) {
    const int32_t code = real.GetKernelWorkGroupInfo(kernel, device, what, room, value, bytes);
    *(uint64_t *)value = what == QN_CL_KERNEL_WORK_GROUP_SIZE ? kernel_work_items : kernel_local_bytes;
    return code;
}

static int32_t launch_within_limit(cl_command_queue queue, cl_kernel kernel, uint32_t dimensions,
                                   const size_t *offset, const size_t *global, const size_t *local,
                                   uint32_t count, const cl_event *after, cl_event *event) {
    assert_in_range(*local, 1, kernel_work_items);
    return real.EnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, after, event);
}

/* UniversalHash has barriers, shared memory and private variables, and is first tried in groups of 64 items.
 */
static quern_status hash_with_limits(size_t work_items, uint64_t local_bytes) {
    kernel_work_items = work_items, kernel_local_bytes = local_bytes;
    qn_cl.GetKernelWorkGroupInfo = limit_kernel;
    qn_cl.EnqueueNDRangeKernel = launch_within_limit;
    quern_context *small = context_with((quern_options){.device = "opencl"});
    quern_uhash_digest hash;
    const quern_status status =
        quern_uhash_with(small, (quern_uhash_function){.reduced = true}, "", 0, 5, &hash);
    quern_context_destroy(small);
    QN_TRY(status);
    const quern_uhash_digest wanted = plain_uhash(QUERN_UHASH_0_4, (const uint8_t *)"", 0, 5, 32, 48);
    assert_memory_equal(&hash, &wanted, sizeof hash);
    return QUERN_OK;
}

static void a_kernel_that_takes_too_much_local_memory_says_so(void **state) {
    (void)state;
    begin();
    assert_refused(hash_with_limits(256, 1 << 30), QUERN_DEVICE, "bytes of local memory");
}

/* Run by name on Oclgrind, as a CPU's driver gets one work-item for each group anyway. */
static void a_kernel_with_too_few_work_items_is_folded(void **state) {
    (void)state;
    begin();
    assert_false(identity.serial);
    assert_ok(hash_with_limits(12, 0));
}

/* Run only by name, to show that oclgrind.sh reports a fault. */
static void overrun(void **state) {
    (void)state;
    begin();
    assert_non_null(strstr(identity.name, "Oclgrind"));
    build_and_run(&identity, 1);
}

int main(int argc, char **argv) {
    const struct CMUnitTest faulty[] = {SCRATCH_TEST(overrun)};
    const struct CMUnitTest folded[] = {cmocka_unit_test(a_kernel_with_too_few_work_items_is_folded)};
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_program_is_built_once_for_each_driver),
        SCRATCH_TEST(a_damaged_program_is_rebuilt_and_never_reaches_the_driver),
        SCRATCH_TEST(a_program_that_the_driver_refuses_is_rebuilt),
        SCRATCH_TEST(a_failed_build_gives_the_compilers_log),
        cmocka_unit_test(nvidias_line_numbers_become_the_users),
        cmocka_unit_test(a_devices_limits_are_reported),
        cmocka_unit_test(a_device_that_cannot_run_our_kernels_says_why),
        cmocka_unit_test(memory_that_a_driver_only_promises_is_refused_at_once),
        cmocka_unit_test(a_huge_fill_reaches_the_driver_in_aligned_pieces),
        cmocka_unit_test(an_integrated_gpu_takes_the_hosts_memory),
        cmocka_unit_test(a_kernel_that_takes_too_much_local_memory_says_so),
    };
    if (argc > 1 && strcmp(argv[1], "overrun") == 0)
        return cmocka_run_group_tests(faulty, open_device, close_device);
    if (argc > 1 && strcmp(argv[1], "folded") == 0)
        return cmocka_run_group_tests(folded, open_device, close_device);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
