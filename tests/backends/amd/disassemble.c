/* LLVM's disassembler, through its C interface (llvm-c/Disassembler.h). The version is fixed, as spelling.c
 * follows its text. It reads the code of other versions too. */
#include "tests/backends/amd/decode.h"

#include <dlfcn.h>

typedef void initialize_function(void);
typedef void *create_function(const char *triple, const char *cpu, const char *features, void *info, int tag,
                              void *operand_callback, void *symbol_callback);
typedef size_t disassemble_function(void *context, const u8 *bytes, u64 size, u64 pc, char *text,
                                    size_t capacity);

/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
#define FIND(pointer, name) memcpy((void *)&(pointer), &(void *){dlsym(llvm, name)}, sizeof(void *))

static create_function *create;
static disassemble_function *disassemble_one;

static void load_llvm(void) {
    static const char *const parts[] = {"LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
                                        "LLVMInitializeAMDGPUDisassembler"};
    void *llvm = dlopen("libLLVM.so.19.1", RTLD_LAZY | RTLD_LOCAL);
    if (!llvm)
        stop("LLVM 19's library is needed (on Debian and Ubuntu, libllvm19): %s", dlerror());
    for (size_t k = 0; k < COUNT(parts); k++) {
        initialize_function *initialize;
        FIND(initialize, parts[k]);
        if (!initialize)
            stop("this LLVM was built without AMD's targets");
        initialize();
    }
    FIND(create, "LLVMCreateDisasmCPUFeatures");
    FIND(disassemble_one, "LLVMDisasmInstruction");
}

size_t disassemble(const u8 *code, size_t available, unsigned wave_width, char *text, size_t capacity) {
    static void *contexts[2];
    void **context = &contexts[wave_width == 64];
    if (!create)
        load_llvm();
    if (!*context)
        *context = create("amdgcn-amd-amdhsa", target_name(),
                          wave_width == 64 ? "+wavefrontsize64" : "+wavefrontsize32", NULL, 0, NULL, NULL);
    if (!*context)
        stop("LLVM cannot read code for %s", target_name());
    return disassemble_one(*context, code, available, 0, text, capacity);
}
