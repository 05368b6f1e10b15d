/* What the kernels of quotient.c and their host code agree on. A launch's table is an array of terms. */
#ifndef QK_CIRCLE_QUOTIENT_ARGS_H
#define QK_CIRCLE_QUOTIENT_ARGS_H

#include "kernels/field/extension_words.h"

/* An M31 column times a constant. */
typedef struct {
    i64 column;
    ext_words factor;
} numerator_term;

typedef struct {
    ext_offsets out;
    ext_words start;
    u32 rows;
    u32 terms, terms_at_once; /* multiples of 4 */
    u32 resume;               /* from what `out` holds, and not from `start` */
} numerator_args;

/* A column that is 2^shift times too short. The rest is for a quotient: (column - linear y) over the CM31
 * of_one - of_x x + of_y y, whose last two factors are the halves of `slopes`. */
typedef struct {
    ext_offsets column;
    ext_words linear, slopes;
    u32 of_one[2];
    u64 shift;
} lifted_term;

typedef struct {
    ext_offsets out;
    u64 rows;
    u32 terms;
    u32 resume; /* from what `out` holds, and not from zero */
    u64 domain; /* its size */
} lifted_args;

#endif
