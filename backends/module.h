/* A module is the kernels of one source file, with their code for every back end. qn_add_module in
 * cmake/modules.cmake defines these structs, and declares them in a header "modules/NAME.h". */
#ifndef QN_BACKENDS_MODULE_H
#define QN_BACKENDS_MODULE_H

#include <stddef.h>

/* A module's code for one target. What the bytes are is the back end's affair; a zero byte follows them. */
struct qn_image {
    const char *target; /* "cuda", "opencl", "gfx942", "avx2" */
    const void *start, *end;
};

struct qn_module {
    const char *name;
    const char *digest; /* of its source, with all that it includes */
    const struct qn_image *images;
    unsigned image_count, kernel_count;
};

struct qn_kernel {
    const struct qn_module *module;
    unsigned index; /* within the module */
    const char *name;
    const char *entry; /* in device code: "qk_" name */
};

#endif
