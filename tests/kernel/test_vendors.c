/* NVRTC and hipRTC, which need no card, take every header that users may include. Each test is skipped where
 * its compiler is missing; the stage `compilers` of ci/release has both. */
#include "backends/compiler.h"
#include "runtime/kernel/source.h"
#include "tests/support/testing.h"

#include <elf.h>

static const char every_header[] =
    "#include \"kernels/math.h\"\n#include \"kernels/group/exchange.h\"\n#include "
    "\"kernels/group/matrix.h\"\n"
    "#include \"kernels/group/copy.h\"\n#include \"kernels/field/qm31.h\"\n#include "
    "\"kernels/field/babybear4.h\"\n"
    "#include \"kernels/curve/bn254.h\"\n#include \"kernels/field/stark252.h\"\n#include "
    "\"kernels/hash/aes.h\"\n"
    "#include \"kernels/hash/blake2s.h\"\n#include \"kernels/hash/blake3.h\"\n#include "
    "\"kernels/hash/sha256.h\"\n"
    "#include \"kernels/hash/poseidon252.h\"\n"
    "QK_KERNEL(square, u32, 64) {\n"
    "    QK_BUFFERS((fr, x)(double, y));\n"
    "    QK_EXCHANGE_ROOM(double);\n"
    "    QK_FOR_EACH (at, args) { x[at] = fr_mul(x[at], x[at]); }\n"
    "    QK_EXCHANGE(double, i, y[i], qk_sqrt(qk_fma(y[i], 2, QK_TABLE(double)[0])), i ^ 1);\n"
    "}\n";

struct vendor {
    const char *backend;
    quern_status (*compile)(struct qn_compilation *compilation);
};

/* The caller frees the code. */
static quern_status compile(struct vendor vendor, const char *architecture, const char *source, char **code) {
    const quern_module module = {
        .is_users = true, .sources = &(quern_source){"mine.c", source}, .source_count = 1};
    char *text;
    assert_ok(qn_expand_module(&module, vendor.backend, &text));
    struct qn_compilation compilation = {.name = "mine.c", .text = text, .architecture = architecture};
    const quern_status status = vendor.compile(&compilation);
    free(text);
    *code = compilation.code;
    if (status == QUERN_DEVICE && strstr(quern_error(), "RTC; install"))
        skip();
    return status;
}

static __attribute__((unused)) void assert_works(struct vendor vendor, const char *architecture, int machine,
                                                 const char *place) {
    char *code;
    assert_ok(compile(vendor, architecture, every_header, &code));
    Elf64_Ehdr header;
    memcpy(&header, code, sizeof header);
    assert_int_equal(header.e_machine, machine);
    free(code);
    assert_refused(compile(vendor, architecture, "#include \"kernels/math.h\"\n\nmisspelt x;", &code),
                   QUERN_INVALID, place);
}

static void nvrtc_makes_machine_code_or_for_a_later_card_ptx(void **state) {
    (void)state;
#ifdef QN_CUDA_TARGETS
    const struct vendor cuda = {"cuda", qn_cuda_compile};
    assert_works(cuda, "sm_75", EM_CUDA, "mine.c(3)");
    assert_works(cuda, "sm_90", EM_CUDA, "mine.c(3)");
    char *code;
    assert_ok(compile(cuda, "sm_990", every_header, &code));
    assert_non_null(strstr(code, ".entry qk_square"));
    free(code);
#else
    skip();
#endif
}

static void hiprtc_makes_code_objects(void **state) {
    (void)state;
#ifdef QN_HIP_TARGETS
    assert_works((struct vendor){"hip", qn_hip_compile}, "gfx942", EM_AMDGPU, "mine.c:3:");
    assert_works((struct vendor){"hip", qn_hip_compile}, "gfx1100", EM_AMDGPU, "mine.c:3:");
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvrtc_makes_machine_code_or_for_a_later_card_ptx),
        cmocka_unit_test(hiprtc_makes_code_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
