/* What the kernels of field.c and their host code agree on. */
#ifndef QK_CIRCLE_FIELD_ARGS_H
#define QK_CIRCLE_FIELD_ARGS_H

#include "kernels/field/extension_words.h"

#define FIELD_INVERT_QUADS 4 /* that share one inversion */
#define FIELD_POWERS_STEPS 32

typedef struct {
    u64 words;         /* in each slice */
    u32 element_words; /* 1, 2 or 4 */
    u32 variant;       /* see each kernel */
    ext_words value;   /* an element, repeated to fill four words */
} field_args;

typedef struct {
    u64 count;
    ext_offsets columns;
} field_layout_args;

#endif
