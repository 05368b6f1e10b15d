/* Elements of a small field's quartic extension, as kernels' arguments and tables hold them. */
#ifndef QK_FIELD_EXTENSION_WORDS_H
#define QK_FIELD_EXTENSION_WORDS_H

#include "kernels/launch.h"

/* One element: its four coordinates over the base field. */
typedef struct {
    u32 c[4];
} ext_words;

/* A column of elements that is stored as four columns of coordinates: where each starts, in bytes from the
 * start of a buffer. */
typedef struct {
    i64 of[4];
} ext_offsets;

#endif
