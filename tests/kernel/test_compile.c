/* Users' kernels that are compiled at run time, on QUERN_DEVICE. */
#include "quern/circle/hash.h"
#include "support/bits.h"
#include "tests/backends/scratch.h"
#include "tests/kernel/arrays.h"

#include <signal.h>

#define ADD(term)                                                                                            \
    "QK_KERNEL(add, u32, 64) {\n"                                                                            \
    "    QK_BUFFERS((u32, sums)(const u32, terms));\n"                                                       \
    "    QK_FOR_EACH (at, args) { sums[at] += " term "; }\n"                                                 \
    "}\n"

static const quern_source plain = {"plain.c", ADD("terms[at]")};

static quern_context *open_with(quern_options options) {
    quern_context *context = context_with(options);
    quern_module *module;
    if (quern_module_compile(context, &(quern_source){"trial.c", ADD("0")}, 1, &module) == QUERN_DEVICE &&
        strstr(quern_error(), "RTC; install")) {
        print_message("%s\n", quern_error());
        quern_context_destroy(context);
        skip();
    }
    quern_module_destroy(module);
    return context;
}

/* Compiles a kernel that adds each term `times` times, and checks that. */
static void assert_adds(quern_context *context, const quern_source *sources, size_t count, uint32_t times) {
    const uint32_t words = 20000;
    quern_module *module;
    const quern_kernel *kernel;
    assert_ok(quern_module_compile(context, sources, count, &module));
    assert_ok(quern_module_kernel(module, "add", &kernel));
    const quern_launch launch = addition(context, kernel, &words);
    assert_ok(quern_kernel_launch(context, &launch));
    quern_module_destroy(module);
    assert_multiples(launch.operands[0].slice, 3 + 7 * times);
    destroy_operands(&launch);
}

static void assert_complains(quern_context *context, const quern_source *sources, size_t count,
                             const char *words) {
    quern_module *module;
    assert_refused(quern_module_compile(context, sources, count, &module), QUERN_INVALID, words);
    assert_null(module);
}

static void modules_come_and_go_with_the_cross_check_and_the_fallback(void **state) {
    (void)state;
    quern_context *context = open_with((quern_options){.cross_check = "cpu:baseline"});
    assert_adds(context, &plain, 1, 1);
    assert_adds(context, &(quern_source){"plain.c", ADD("2 * terms[at]")}, 1, 2);
    const bool can_fall_back = !is_cpu(context);
    quern_context_destroy(context);
    context = context_with((quern_options){.memory_limit = can_fall_back ? 100000 : 0});
    assert_adds(context, &plain, 1, 1);
    assert_int_equal(quern_context_cpu_runs(context), can_fall_back);
    quern_context_destroy(context);
}

static void a_source_may_include_our_headers_and_its_own_however_they_were_saved(void **state) {
    (void)state;
    static const quern_source sources[] = {
        {"main \"quoted\" \\ ?"
         "?/\n.c",
         "\xEF\xBB\xBF#include \"kernels/field/m31.h\"\r\n"
         "#if 0\r\n#include \"lib/two.h\"\r\n#include \"absent.h\"\r\n#endif\r\n"
         "  #  include \"lib/inner/three.h\" // 包含\r\n#include \"lib/two.h\"\r\n"
         "/*\r\n#include \"absent.h\"\r\nQK_KERNEL(commented, u32, 1) {} */\r\n"
         "#define TIMES /* un commentaire\r\n coupé */ (TWO + \\\r\n THREE + M31_P % 2)\r\n" ADD(
             "TIMES * terms[at]") "// no line end"},
        {"lib/two.h", "#pragma once\renum { TWO = 2 };"},
        {"lib/inner/three.h", "#ifndef THREE_H\n#define THREE_H\n#include \"../two.h\"\n#include "
                              "\"./three.h\"\nenum { THREE = TWO + 1 };\n#endif"},
    };
    quern_context *context = open_with((quern_options){0});
    assert_adds(context, sources, QN_COUNT(sources), 6);
    quern_context_destroy(context);
}

/* The answer is Starknet's poseidon_hash(1, 2). */
static void a_hash_takes_its_constants_from_the_table(void **state) {
    (void)state;
    static const quern_source source = {
        "hash.c", "#include \"kernels/hash/poseidon252.h\"\n"
                  "QK_KERNEL(hash, u32, 1) {\n"
                  "    QK_BUFFERS((u32, digest));\n"
                  "    QK_FOR_LANES (at, left, 1) {\n"
                  "        u32x words[16];\n"
                  "        for (u32 k = 0; k < 16; k++) words[k] = u32x_splat(k % 8 ? 0 : args + k / 8);\n"
                  "        felt state[3];\n"
                  "        poseidon252_start_pair(state);\n"
                  "        poseidon252_absorb(state, words, QK_TABLE(u32));\n"
                  "        felt_to_words(words, state[0]);\n"
                  "        for (u32 k = 0; k < 8; k++) u32x_store(digest + 7 - k, left, words[k]);\n"
                  "    }\n"
                  "}\n"};
    const uint32_t one = 1, wanted[] = {0x05D44A3D, 0xECB2B2E0, 0xCC71071F, 0x7B802F45,
                                        0xDD792D06, 0x4F0FC731, 0x6C46514F, 0x70F9891A};
    uint32_t got[8];
    quern_context *context = open_with((quern_options){0});
    quern_module *module;
    quern_launch launch = {.operands = {{.slice = multiples(context, 8, 0), .access = QUERN_WRITE}},
                           .args = &one,
                           .args_bytes = sizeof one,
                           .count = 1};
    launch.table = quern_poseidon252_table(&launch.table_bytes);
    assert_ok(quern_module_compile(context, &source, 1, &module));
    assert_ok(quern_module_kernel(module, "hash", &launch.kernel));
    assert_ok(quern_kernel_launch(context, &launch));
    assert_ok(quern_buffer_read(launch.operands[0].slice.buffer, 0, got, sizeof got, NULL));
    assert_memory_equal(got, wanted, sizeof got);
    destroy_operands(&launch);
    quern_module_destroy(module);
    quern_context_destroy(context);
}

/* Compilers write a place as NAME:LINE or as NAME(LINE). */
static void assert_place(const char *name, int line) {
    char with_colon[64], with_brackets[64];
    snprintf(with_colon, sizeof with_colon, "%s:%d:", name, line);
    snprintf(with_brackets, sizeof with_brackets, "%s(%d)", name, line);
    if (!strstr(quern_error(), with_colon) && !strstr(quern_error(), with_brackets))
        fail_msg("%s is not in: %s", with_colon, quern_error());
}

static void a_complaint_has_the_users_names_and_line_numbers(void **state) {
    (void)state;
    quern_source sources[] = {{"mine.c", "#include \"kernels/field/m31.h\"\r\n/* two\r\nlines */\r\n#if "
                                         "0\r\n#include \"kernels/field/bn254.h\"\r\n"
                                         "#endif\r\n#include \"mine.h\"\r\n" ADD("misspelt")},
                              {"mine.h", "#pragma once\n"}};
    quern_context *context = open_with((quern_options){0});
    assert_complains(context, sources, 2, "misspelt");
    assert_place("mine.c", 10);
    sources[1].text = "#pragma once\n#include \"kernels/math.h\"\n\nno_such_type x;\n";
    assert_complains(context, sources, 2, "no_such_type");
    assert_place("mine.h", 4);
    assert_complains(context, sources, 1, "there is no header \"mine.h\"");
    assert_place("mine.c", 7);
    assert_complains(context, &(quern_source){"call.c", ADD("undeclared(at)")}, 1, "undeclared");
    if (!strstr(quern_error(), "ptxas")) /* NVIDIA's OpenCL finds that out only as it links */
        assert_place("call.c", 3);
    quern_context_destroy(context);
}

static void what_is_no_module_is_refused_by_name(void **state) {
    (void)state;
    quern_context *context = open_with((quern_options){0}),
                  *other = context_with((quern_options){.device = "cpu"});
    assert_complains(context, &plain, 0, "no source");
    assert_complains(context, (quern_source[]){plain, plain}, 2, "two sources are named plain.c");
    assert_complains(context, &(quern_source){"a.c", NULL}, 1, "no text");
    assert_complains(context, &(quern_source){"a.c", ""}, 1, "a.c has no QK_KERNEL");
    assert_complains(context, &(quern_source){"a.c", "\xFF\xFEQ"}, 1, "UTF-16");
    assert_complains(context, &(quern_source){"a.c", ADD("0") "/*"}, 1, "comment that is not closed");
    assert_complains(context, &(quern_source){"a.c", "#include \"a.c\"\n#include \"a.c\""}, 1,
                     "nested more than 64");
    quern_module *module;
    const quern_kernel *kernel;
    assert_ok(quern_module_compile(context, &plain, 1, &module));
    assert_refused(quern_module_kernel(module, "sub", &kernel), QUERN_INVALID, "no kernel sub; it has add");
    assert_ok(quern_module_kernel(module, "add", &kernel));
    assert_refused(quern_kernel_launch(other, &(quern_launch){.kernel = kernel}), QUERN_INVALID,
                   "another context");
    quern_module_destroy(module);
    quern_context_destroy(context);
    quern_context_destroy(other);
}

/* Each header includes the one before it twice. */
static void many_paths_to_a_guarded_header_cost_nothing_and_without_guards_meet_the_limit(void **state) {
    (void)state;
    enum { HEADERS = 50 };
    static char names[HEADERS][8], texts[HEADERS][1200];
    quern_source sources[HEADERS + 2] = {{"main.c", "#include \"49\"\n" ADD("terms[at]")}, {"-1", ""}};
    quern_context *context = open_with((quern_options){0});
    for (int is_guarded = 0; is_guarded < 2; is_guarded++) {
        for (int k = 0; k < HEADERS; k++) {
            snprintf(names[k], sizeof names[k], "%d", k);
            snprintf(texts[k], sizeof texts[k],
                     "#ifndef H%d\n#%s H%d\n#include \"%d\"\n#include \"%d\"\n%1000s\n#endif\n", k,
                     is_guarded ? "define" : "undef", k, k - 1, k - 1, "");
            sources[k + 2] = (quern_source){names[k], texts[k]};
        }
        if (is_guarded)
            assert_adds(context, sources, QN_COUNT(sources), 1);
        else
            assert_complains(context, sources, QN_COUNT(sources), "longer than the limit of 64 MiB");
    }
    quern_context_destroy(context);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
static void the_cache_needs_no_compiler_and_a_missing_one_is_named(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.device = "cpu"});
    assert_int_equal(setenv("TMPDIR", scratch, 1), 0);
    assert_adds(context, &plain, 1, 1);
    char entry[256];
    setenv("QUERN_CC", "no-such-compiler", 1);
    assert_adds(context, &plain, 1, 1);
    assert_int_equal(matches("quern/program-*", entry), 1);
    flip_byte(entry, -100);
    quern_module *module;
    assert_refused(quern_module_compile(context, &plain, 1, &module), QUERN_DEVICE,
                   "no-such-compiler did not start");
    setenv("QUERN_CC", COMPILER, 1);
    assert_adds(context, &plain, 1, 1);
    assert_int_equal(matches("quern-*", NULL), 0);
    unsetenv("TMPDIR");
    quern_context_destroy(context);
}
// NOLINTEND(concurrency-mt-unsafe)

static void the_hosts_compiler_takes_declared_flags_and_needs_no_exit_status(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.device = "cpu"});
    signal(SIGCHLD, SIG_IGN);
    assert_adds(context,
                &(quern_source){"flags.c", "QK_BUILD_FLAGS(cpu, \"-DA=2  -DB=(1|2)\")\n"
                                           "QK_BUILD_FLAGS(cuda, \"-no-such\")\n" ADD("(A + B) * terms[at]")},
                1, 5);
    assert_complains(context, &(quern_source){"a.c", ADD("misspelt")}, 1, "misspelt");
    signal(SIGCHLD, SIG_DFL);
    quern_context_destroy(context);
}

int main(void) {
    setenv("QUERN_CC", COMPILER, 1); // NOLINT(concurrency-mt-unsafe): there is no other thread yet
    const struct CMUnitTest tests[] = {
        CACHE_TEST(modules_come_and_go_with_the_cross_check_and_the_fallback),
        CACHE_TEST(a_source_may_include_our_headers_and_its_own_however_they_were_saved),
        CACHE_TEST(a_hash_takes_its_constants_from_the_table),
        CACHE_TEST(a_complaint_has_the_users_names_and_line_numbers),
        CACHE_TEST(what_is_no_module_is_refused_by_name),
        CACHE_TEST(many_paths_to_a_guarded_header_cost_nothing_and_without_guards_meet_the_limit),
        CACHE_TEST(the_cache_needs_no_compiler_and_a_missing_one_is_named),
        CACHE_TEST(the_hosts_compiler_takes_declared_flags_and_needs_no_exit_status),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
