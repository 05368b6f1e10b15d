/* What the kernels of OpenVM's commitments and of WHIR agree on with their host code.
 *
 * A *message* is a column of coefficients, and its *codeword* their values at the roots of unity, in reversed
 * order. So the 2^k rows that one query opens lie together. A column over the extension is four columns. */
#ifndef QK_WHIR_ARGS_H
#define QK_WHIR_ARGS_H

#include "kernels/field/extension_words.h"

#define WHIR_ITEMS 256
#define WHIR_DIGEST_WORDS 8

/* messages.c */

#define STACK_TILE 1024     /* the most cells of a group */
#define STACK_LEAST_TILE 64 /* four of the widest vectors */

/* The cells of the stacked matrix, counted column after column, that one trace fills. */
typedef struct {
    u64 first, end;
    i64 offset; /* of its words, in bytes */
    u64 spread; /* its words lie 2^spread cells apart */
} stack_trace;

typedef struct {
    u32 first_trace, last_trace; /* that have cells in it */
    ext_words weight;
} stack_column;

typedef struct {
    u32 log_height, tile;
    u32 first_column, columns;
    u32 block,
        matrix_stride; /* the cells of one transform, at least 16; and the words in its matrix's rows */
} stack_args;

/* encode.c */

#define ENCODE_LOG_TILE 12   /* of the pass of the lowest bits */
#define ENCODE_UPPER_BITS 8  /* of any other pass */
#define ENCODE_GPU_LOG_RUN 5 /* neighbouring words in a tile of such a pass */
#define ENCODE_CPU_LOG_RUN 7
#define ENCODE_PADDED_TILE (4096 + 4096 / 8 + 4096 / 16)

typedef struct {
    u32 roots[28]; /* entry i has order 2^(i + 2) */
} twiddle_args;

typedef struct {
    u32 log_message, log_size;
    u32 columns;
    u32 log_from, log_to; /* words of each column that the pass reads, and that it writes */
    u32 low_bits;         /* the bits below an upper pass's; or the stages of the lowest pass */
    u32 log_run;
    u32 listed; /* if not 0, the pass works only on so many blocks, whose numbers are the launch's table */
} encode_args;

/* hash.c */

typedef struct {
    u32 form; /* of Poseidon2 */
    u32 width, log_stride;
    u32 log_rows; /* of a query */
    u32 log_queries;
    u32 first_query, queries; /* of the launch */
} leaves_args;

#define GRIND_FINDINGS 64 /* a count, and then as many witnesses as fit */

typedef struct {
    u32 state[16];
    u32 place; /* of the witness in the state */
    u32 mask;  /* the bits that must be zero */
    u32 first, attempts;
    u32 form;
} witness_args;

/* sums.c */

#define WEIGH_MOST_BITS 8

typedef struct {
    u32 log_from, bits; /* an input's length, and its highest variables, which are summed away */
    u32 terms;
    u32 bundled;   /* from this term on, which all have points over the base field, four go together */
    u32 variables; /* of each point */
    u32 shares;    /* whether all terms have one input */
    u32 has_basis; /* whether the first term is multilinear interpolation */
    u32 run;       /* the results that a group makes for a term */
} weigh_args;

typedef struct {
    u32 log_to, bits;
} fold_args;

/* The launch's table has the queries' indices. */
typedef struct {
    u32 queries, log_queries, log_rows, log_stride;
    u32 width;
    u32 first_column, columns; /* that the codeword at hand has */
} open_args;

#endif
