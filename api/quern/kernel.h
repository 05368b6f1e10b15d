/* Your own kernels, on every back end. docs/kernels.md is the tutorial, and docs/language.md describes the
 * language in which they are written.
 *
 * A kernel comes from the CMake function quern_add_kernels, which builds a file into your program, or from
 * quern_module_compile. Either kind is launched like quern's own: its slices are checked, and it gets the
 * context's memory policy, guard words and cross-check. */
#ifndef QUERN_KERNEL_H
#define QUERN_KERNEL_H

#include "quern/device.h"
#include "quern/module.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Compiling at run time */

/* Compiles sources[0] for the context's device. The other sources are headers, which it may include by their
 * names, as it may quern's "kernels/...". All are copied. The code is cached on disk, and a compiler is
 * loaded only when the cache has none. For the cross-check's device, and for the CPU if work falls back to
 * it, the module is compiled at its first launch there.
 *
 * QUERN_INVALID: the text does not compile. quern_error() has the errors, with your names and line numbers.
 * QUERN_DEVICE: there is no compiler. */
QUERN_API quern_status quern_module_compile(quern_context *context, const quern_source *sources, size_t count,
                                            quern_module **module);

/* Waits for the context's work first. Only for a module from quern_module_compile. */
QUERN_API void quern_module_destroy(quern_module *module);

/* A kernel of such a module. It lasts as long as the module, and runs on the module's context. */
QUERN_API quern_status quern_module_kernel(const quern_module *module, const char *name,
                                           const quern_kernel **kernel);

/* Launching */

#define QUERN_MAX_OPERANDS 8
#define QUERN_MAX_ITEMS 1024
#define QUERN_MAX_ARGS_BYTES 768
#define QUERN_MAX_TABLE_BYTES 32768

typedef enum {
    QUERN_READ = 1, /* the kernel declares the buffer const */
    QUERN_WRITE,    /* it writes every byte, and needs nothing that was there */
    QUERN_UPDATE,   /* it reads and writes, or writes only a part */
} quern_access;

/* How the cross-check and the tuner compare what a kernel has written. */
typedef enum {
    QUERN_AS_DECLARED, /* a buffer of float or double as the next two, and any other as bytes */
    QUERN_AS_FLOATS,   /* to within the launch's tolerance */
    QUERN_AS_DOUBLES,
    QUERN_AS_BYTES,
    QUERN_UNCOMPARED, /* scratch, or a list whose order depends on atomics */
} quern_comparison;

typedef struct {
    quern_slice slice;
    quern_access access; /* 0 past the last operand */
    quern_comparison comparison;
} quern_operand;

/* Zero is the default of every field. Give either `count` or `groups`; with neither there is no work. */
typedef struct {
    const quern_kernel *kernel;
    /* One for each name in the kernel's QK_BUFFERS, in order. One that is written overlaps no other. */
    quern_operand operands[QUERN_MAX_OPERANDS];
    const void *args; /* the kernel's struct of numbers */
    size_t args_bytes;
    uint64_t count; /* for QK_FOR_EACH and QK_FOR_LANES: enough groups for this many things */
    uint32_t groups;
    /* In each group. 0: the kernel's max_items. A launch by `count` gets fewer if the device has fewer. */
    uint32_t items;
    uint32_t shared_bytes; /* for each group's QK_SHARED */
    const void *table;     /* constants for QK_TABLE, aligned as their type is */
    size_t table_bytes;
    /* How far two results' real numbers may differ, as a fraction of the largest in their slice. 0: 1e-4 for
     * floats, and 1e-12 for doubles. */
    double tolerance;
} quern_launch;

/* Starts a kernel on the working stream, and may return before it is done. The arguments and the table have
 * been copied by then. It needs no device memory but the slices' buffers. With guard_buffers it waits, and
 * gives QUERN_MISMATCH if the kernel wrote just outside one of them.
 *
 * Nothing checks the kernel's own indices: like any C function, it must stay within its slices. */
QUERN_API quern_status quern_kernel_launch(quern_context *context, const quern_launch *launch);

/* Finds the fastest of several launches that do the same work, and gives its index. They may differ in
 * anything, their kernels too; those that the device has too few items or too little shared memory for are
 * passed over. They run on copies of what they write, so no slice changes, and the copies need twice those
 * slices' size: with no room for them, QUERN_FALLBACK gives the first launch that the device can run. If two
 * launches write different results to the same slice, that is QUERN_MISMATCH.
 *
 * The choice is cached on disk, for the same device, kernels and shapes at about the same size. */
QUERN_API quern_status quern_kernel_tune(quern_context *context, const quern_launch *launches, size_t count,
                                         size_t *best);

#ifdef __cplusplus
}
#endif
#endif
