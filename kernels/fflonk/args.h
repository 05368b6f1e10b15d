/* What fflonk's kernels take. */
#ifndef QK_FFLONK_ARGS_H
#define QK_FFLONK_ARGS_H

#include "kernels/field/u256.h"

#define FFLONK_ITEMS 256

typedef struct {
    u256 numbers[9];
    u64 count;
    u64 option; /* each kernel says what it means */
} row_args;

/* quern_fflonk_addition, whose factors are aligned to 8 bytes only. */
typedef struct {
    u32 variables[2];
    limb factors[2][u256_LIMBS];
} addition;

/* Each of `items` items makes `each` additions, one after another. */
typedef struct {
    u32 first; /* in the order */
    u32 items, each;
    u32 first_variable; /* that addition 0 defines */
} addition_args;

typedef struct {
    u64 t1_length;
    u32 log_size, t1_place;
} fold_args;

#define RADIX_BITS 8
#define RADIX (1 << RADIX_BITS)

/* Cell 3 * row + k is wire k of that row. */
typedef struct {
    u32 cells;       /* that the permutation moves; any later ones stay */
    u32 rows, pitch; /* of each wire's variables, and the words from one wire's to the next's */
    u32 runs, run;   /* the sort's items, and the cells that each takes */
    u32 shift;       /* of the digit that this pass sorts by */
    u32 forwards, zero_is_fixed;
} permutation_args;

#endif
