/* OpenVM's proof system, SWIRL, over BabyBear with Poseidon2. docs/openvm.md is the guide.
 *
 * quern_openvm_prove makes a whole proof. Its five phases are calls too: the commitment, LogUp, the
 * zerocheck, the reduction (quern/stacked.h) and WHIR. A proof is the same on every device, as each grinding
 * witness is the least.
 *
 * Words are as in quern/stacked.h. A proof is an array of them, in which an element of the extension is 4 and
 * a digest 8. A call that fails leaves its sponge as it was. */
#ifndef QUERN_OPENVM_H
#define QUERN_OPENVM_H

#include "quern/stacked.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Parameters */

#define QUERN_OPENVM_MAX_LOG_CODEWORD 27 /* l_skip + n_stack + log_blowup: the field has no larger domain */
#define QUERN_OPENVM_MAX_ROUNDS QUERN_OPENVM_MAX_LOG_CODEWORD
#define QUERN_OPENVM_MAX_DEGREE 16
#define QUERN_OPENVM_MAX_LOG_FRACTIONS 31

/* OpenVM's SystemParams. */
typedef struct {
    unsigned l_skip, n_stack, log_blowup;
    unsigned degree; /* the key's max_constraint_degree */
    unsigned k_whir; /* variables that a round of WHIR folds */
    unsigned rounds;
    unsigned queries[QUERN_OPENVM_MAX_ROUNDS];              /* of each round */
    unsigned logup_bits, batch_bits, fold_bits, query_bits; /* of grinding */
} quern_openvm_params;

typedef enum { QUERN_OPENVM_APPLICATION, QUERN_OPENVM_LEAF, QUERN_OPENVM_INTERNAL } quern_openvm_layer;

/* Those of OpenVM 2.0's SDK, for 100 bits of security. */
QUERN_API quern_status quern_openvm_standard_params(quern_openvm_layer layer, quern_openvm_params *params);

typedef struct {
    uint32_t words[8];
} quern_openvm_digest;

/* Traces */

/* Writes a matrix that the host has row after row, of `width` words each, into a slice column after column.
 * It is done with `rows` when it returns. A GPU needs as much memory again while it runs. */
QUERN_API quern_status quern_openvm_write_rows(const quern_slice *columns, const uint32_t *rows,
                                               size_t width);

/* Commitments */

typedef struct quern_openvm_commitment quern_openvm_commitment;

/* Stacks, encodes and hashes traces, whose `rotated` is ignored. Their buffers must live, unchanged, until
 * the commitment is destroyed. It keeps its tree, and not its codeword. */
QUERN_API quern_status quern_openvm_commit(quern_context *context, const quern_openvm_params *params,
                                           const quern_stacked_commitment *traces,
                                           quern_openvm_commitment **commitment);
QUERN_API void quern_openvm_commitment_destroy(quern_openvm_commitment *commitment);

typedef struct {
    quern_openvm_digest root;
    quern_stacked_commitment traces; /* a copy of the list that it was given */
    size_t width;                    /* of the stacked matrix */
} quern_openvm_commitment_info;

/* Valid while the commitment lives. NULL is described as an empty one. */
QUERN_API const quern_openvm_commitment_info *
quern_openvm_commitment_describe(const quern_openvm_commitment *commitment);

/* AIRs */

/* An AIR's matrices are its *parts*: the preprocessed one, if it has one, then the cached ones, and last the
 * main one. Its columns are numbered through all of them, in that order. */

typedef enum {
    QUERN_OPENVM_COLUMN,   /* column a; with b = 1, on the next row */
    QUERN_OPENVM_PUBLIC,   /* public value a */
    QUERN_OPENVM_CONSTANT, /* the word a */
    QUERN_OPENVM_IS_FIRST_ROW,
    QUERN_OPENVM_IS_LAST_ROW,
    QUERN_OPENVM_IS_TRANSITION,
    QUERN_OPENVM_NEGATE, /* node a, which comes earlier */
    QUERN_OPENVM_ADD,    /* of nodes a and b, likewise */
    QUERN_OPENVM_SUBTRACT,
    QUERN_OPENVM_MULTIPLY
} quern_openvm_kind;

typedef struct {
    uint32_t kind; /* a quern_openvm_kind */
    uint32_t a, b;
} quern_openvm_node;

/* On each row, sends a message to a bus `count` times; a negative count receives it. */
typedef struct {
    uint32_t bus;   /* up to 65,535 */
    uint32_t count; /* this and the message's fields are nodes */
    const uint32_t *message;
    size_t length;
} quern_openvm_interaction;

#define QUERN_OPENVM_MAX_NODES (1 << 24) /* and as many constraints, and fields of messages */

/* OpenVM's SymbolicConstraintsDag, and what its verifying key says of the AIR. */
typedef struct {
    const char *name; /* for messages */
    const quern_openvm_node *nodes;
    size_t node_count;
    const uint32_t *constraints; /* nodes that are zero on every row */
    size_t constraint_count;
    const quern_openvm_interaction *interactions;
    size_t interaction_count;
    const uint32_t *widths; /* of each part */
    size_t part_count;
    size_t public_count;
    bool has_preprocessed;
    bool rotated;     /* OpenVM's need_rot: the next row is opened. It must be if a node reads it */
    bool is_required; /* in every proof */
} quern_openvm_description;

/* A compiled AIR. It belongs to no context, and threads may share it. */
typedef struct quern_openvm_air quern_openvm_air;

/* Keeps no pointer into the description. */
QUERN_API quern_status quern_openvm_air_create(const quern_openvm_description *description,
                                               quern_openvm_air **air);
QUERN_API void quern_openvm_air_destroy(quern_openvm_air *air);

/* Jobs */

/* One AIR in one proof. */
typedef struct {
    const quern_openvm_air *air;
    bool is_absent; /* the AIR has no trace, and the other fields are ignored */
    unsigned log_height;
    quern_slice main;                                /* column after column */
    const quern_openvm_commitment *const *committed; /* each of the other parts, committed alone */
    const uint32_t *public_values;
} quern_openvm_trace;

/* The traces come in the order of the key's AIRs. A proof has them in its own: those that are there, the
 * tallest first, and otherwise as they came. */
typedef struct {
    quern_openvm_params params;
    const quern_openvm_trace *traces;
    size_t count;
} quern_openvm_job;

typedef struct {
    /* The words of each phase's proof. A whole proof is the main traces' root, and then these. */
    size_t logup, zerocheck, reduction, whir, proof;
    size_t columns;         /* of all parts: the zerocheck's proof ends with two elements for each */
    unsigned log_fractions; /* of LogUp's leaves; 0 if there are none */
    unsigned log_height;    /* of the tallest trace */
    /* The bytes of device memory that a whole proof needs, beside its traces and commitments. On OpenCL,
     * traces that lie in several buffers need a copy too. */
    uint64_t need;
} quern_openvm_sizes;

/* Checks a job, but for its slices. */
QUERN_API quern_status quern_openvm_measure(const quern_openvm_job *job, quern_openvm_sizes *sizes);

/* Makes a whole proof, of `words` words. `key_hash` is the key's pre_hash. A trace that breaks a constraint,
 * or a bus that does not balance, gives QUERN_REJECTED and a message that names the AIR or the bus. Reports
 * the progress stage "the proof". */
QUERN_API quern_status quern_openvm_prove(quern_context *context, const quern_openvm_job *job,
                                          quern_openvm_digest key_hash, quern_sponge *sponge, uint32_t *proof,
                                          size_t words);

/* The phases after the commitment. Each takes the sponge as the one before left it. */

/* Finds the least witness of so many bits of work, up to 30, and has the sponge check it. */
QUERN_API quern_status quern_openvm_grind(quern_context *context, quern_sponge *sponge, unsigned bits,
                                          uint32_t *witness);

/* What LogUp leaves for the zerocheck. */
typedef struct {
    quern_babybear4 alpha, beta;
    quern_babybear4 xi[QUERN_OPENVM_MAX_LOG_FRACTIONS]; /* the first log_fractions */
} quern_openvm_challenges;

/* Its proof is the witness and the root's denominator. Then, for each layer j below log_fractions: j rounds'
 * polynomials at 1, 2 and 3, and the claims p(0), q(0), p(1) and q(1). */
QUERN_API quern_status quern_openvm_logup(quern_context *context, const quern_openvm_job *job,
                                          quern_sponge *sponge, uint32_t *proof, size_t words,
                                          quern_openvm_challenges *challenges);

/* Its proof is each trace's sums of numerators and of denominators; the (degree + 1) (2^l_skip - 1) + 1
 * coefficients of the first round; each later round's polynomial at 1 to degree + 1; and the reduction's
 * claims (quern_stacked_claims), for the main parts and then for the others. `point` gets the reduction's r.
 */
QUERN_API quern_status quern_openvm_zerocheck(quern_context *context, const quern_openvm_job *job,
                                              const quern_openvm_challenges *challenges, quern_sponge *sponge,
                                              uint32_t *proof, size_t words, quern_babybear4 *point);

/* The words of WHIR's proof, for commitments of these widths. */
QUERN_API quern_status quern_openvm_whir_words(const quern_openvm_params *params, const size_t *widths,
                                               size_t count, size_t *words);

/* Opens commitments at the reduction's u, of 1 + n_stack elements. Its proof is the batching's witness, and
 * then for each round:
 * - k_whir times, a polynomial at 1 and 2, and a witness;
 * - the next codeword's root and its value outside the domain, or in the last round the final coefficients;
 * - a witness;
 * - for each query, 2^k_whir rows and their path from the leaf up: in the first round, of each commitment in
 *   turn, and later of the codeword, whose rows are one element. */
QUERN_API quern_status quern_openvm_whir(quern_context *context, const quern_openvm_params *params,
                                         const quern_openvm_commitment *const *commitments, size_t count,
                                         const quern_babybear4 *u, quern_sponge *sponge, uint32_t *proof,
                                         size_t words);

#ifdef __cplusplus
}
#endif
#endif
