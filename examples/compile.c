/* Compiles a kernel from text while the program runs, tunes its launch, and checks its result. */
#include <quern/kernel.h>
#include <stdio.h>

enum { COUNT = 1 << 16, SHAPES = 3 };

static const quern_source source = {
    "cubes.c",
    "#include \"kernels/field/babybear.h\"\n"
    "QK_KERNEL(cubes, u32, 256) {\n"
    "    QK_BUFFERS((u32, words));\n"
    "    QK_FOR_LANES (at, left, args) {\n"
    "        const u32x x = u32x_load(words + at, left);\n"
    "        u32x_store(words + at, left, bb_mul(x, bb_mul(x, x)));\n"
    "    }\n"
    "}\n",
};

static quern_status cube(quern_context *context, const quern_module *module, quern_buffer *words) {
    const uint32_t count = COUNT;
    quern_launch launches[SHAPES] = {{
        .operands = {{.slice = {words, 0, quern_buffer_bytes(words)}, .access = QUERN_UPDATE}},
        .args = &count,
        .args_bytes = sizeof count,
        .count = count,
    }};
    quern_status status = quern_module_kernel(module, "cubes", &launches[0].kernel);
    for (uint32_t k = 0; k < SHAPES; k++) {
        launches[k] = launches[0];
        launches[k].items = 64 << k;
    }
    size_t best = 0;
    if (status == QUERN_OK)
        status = quern_kernel_tune(context, launches, SHAPES, &best);
    return status == QUERN_OK ? quern_kernel_launch(context, &launches[best]) : status;
}

/* BabyBear's word for a number. */
static uint32_t word_of(uint64_t number) {
    const uint64_t p = 0x78000001;
    return (uint32_t)((number % p << 32) % p);
}

int main(void) {
    static uint32_t words[COUNT];
    for (uint64_t k = 0; k < COUNT; k++)
        words[k] = word_of(k);
    quern_context *context = NULL;
    quern_module *module = NULL;
    quern_buffer *buffer = NULL;
    const bool failed =
        quern_context_create(NULL, &context) || quern_module_compile(context, &source, 1, &module) ||
        quern_buffer_create(context, sizeof words, &buffer) ||
        quern_buffer_write(buffer, 0, words, sizeof words, NULL) || cube(context, module, buffer) ||
        quern_buffer_read(buffer, 0, words, sizeof words, NULL);
    unsigned wrong = 0;
    for (uint64_t k = 0; k < COUNT; k++)
        wrong += words[k] != word_of(k * k * k);
    puts(failed ? quern_error() : wrong ? "some cubes are wrong" : "all cubes are right");
    quern_buffer_destroy(buffer);
    quern_module_destroy(module);
    quern_context_destroy(context);
    return failed || wrong;
}
