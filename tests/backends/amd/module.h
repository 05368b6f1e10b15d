/* Code objects of versions 4 to 6, and launches of their kernels. LLVM's "User Guide for AMDGPU Backend"
 * gives the formats. The caller holds the runtime's lock. */
#ifndef AMD_MODULE_H
#define AMD_MODULE_H

#include "tests/backends/amd/machine.h"

/* A kernel's symbol NAME.kd. */
struct descriptor {
    u32 shared_bytes, scratch_bytes, argument_bytes, reserved;
    i64 entry; /* from the descriptor */
    u32 reserved_too[5], resources3, resources1, resources2;
    u16 properties, preloaded_arguments;
    u32 reserved_last;
};

struct kernel {
    char *name;
    struct module *module;
    const struct descriptor *descriptor;
    bool launched;
};

struct module {
    u8 *memory; /* the loaded segments */
    size_t bytes;
    u32 checksum;                 /* Adler-32 of the code object, by which the log of launches names it */
    struct instruction **decoded; /* for each word, once it has been reached */
    struct kernel *kernels;
    size_t kernel_count;
};

/* module.c: NULL if the image is no code object for the target. */
struct module *module_load(const void *image);
void module_unload(struct module *module);

/* dispatch.c: runs a launch to its end. False if a card would refuse it. */
bool dispatch(struct kernel *kernel, u32 groups, u32 items, u32 shared_bytes, const void *arguments,
              size_t argument_bytes);

#endif
