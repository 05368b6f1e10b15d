/* A matrix of codewords on a device, and its tree: encoding, hashing and opening. Both a commitment and each
 * round of WHIR have one. kernels/whir/args.h has the layout. */
#ifndef QN_OPENVM_CODE_H
#define QN_OPENVM_CODE_H

#include "quern/openvm.h"
#include "runtime/work.h"
#include "support/bits.h"

struct qn_code {
    unsigned log_message, log_size; /* of a column, before and after encoding */
    unsigned log_rows;              /* that one query opens */
    size_t width;
};

struct qn_queries {
    const uint32_t *indices;
    size_t count;
};

/* Takes the next part of some scratch memory, of which `used` bytes are taken, and gives its offset. */
static inline uint64_t qn_take_scratch(uint64_t *used, uint64_t bytes) {
    const uint64_t offset = *used;
    *used += qn_divide_up(bytes, 256) * 256;
    return offset;
}

uint64_t qn_code_column_bytes(const struct qn_code *code);
uint64_t qn_code_tree_bytes(const struct qn_code *code);
uint64_t qn_code_twiddle_bytes(const struct qn_code *code);
uint64_t qn_code_hash_bytes(const struct qn_code *code);  /* of scratch memory */
size_t qn_code_opening_words(const struct qn_code *code); /* of one query */

/* They serve smaller codes too. */
quern_status qn_code_twiddles(const struct qn_run *run, const struct qn_code *code, struct qn_span twiddles);

/* Unless `only` is NULL, the codewords are right only in the rows that those queries open. */
quern_status qn_code_encode(const struct qn_run *run, const struct qn_code *code, struct qn_span twiddles,
                            struct qn_span messages, size_t columns, const struct qn_queries *only,
                            struct qn_span codewords);

/* Fills the tree, whose node 1 is the root, and waits for that. */
quern_status qn_code_hash(const struct qn_run *run, const struct qn_code *code, struct qn_span codewords,
                          struct qn_span scratch, struct qn_span tree, quern_openvm_digest *root);

/* Writes the queries' paths, and their rows in so many columns from `first` on, which `codewords` starts
 * with.
 */
quern_status qn_code_open(const struct qn_run *run, const struct qn_code *code, struct qn_queries queries,
                          struct qn_span codewords, size_t first, size_t columns, struct qn_span tree,
                          struct qn_span openings);

#endif
