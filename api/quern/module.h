/* A module is the kernels of one source file, with their code for every back end. The build fills in these
 * structs, for quern's own kernels and for yours: a program only passes their addresses. See kernel.h. */
#ifndef QUERN_MODULE_H
#define QUERN_MODULE_H

#include <stdbool.h>
#include <stddef.h>

/* Goes up when these structs change, or the way in which a back end calls a kernel. */
#define QUERN_MODULE_FORMAT 1

/* A file of kernels, or a header that it includes. */
typedef struct {
    const char *name; /* as messages and #include lines have it */
    const char *text;
} quern_source;

/* A module's code for one target. What the bytes are is the back end's affair; a zero byte follows them. */
typedef struct {
    const char *target; /* "cuda", "gfx942", "avx2" */
    const void *start, *end;
} quern_image;

typedef struct quern_module {
    unsigned format;
    bool is_users;
    const char *name;
    const char *digest;          /* of its source */
    const quern_source *sources; /* its file, and then the headers that are not quern's */
    const quern_image *images;
    const char *const *entries; /* its kernels' names in device code */
    unsigned source_count, image_count, entry_count;
} quern_module;

typedef struct quern_kernel {
    const quern_module *module;
    unsigned index; /* among the module's entries */
    const char *name;
} quern_kernel;

#endif
