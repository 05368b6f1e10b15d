/* What the calls on QM31 share: checks of their arguments, and launches over rows. */
#ifndef QN_CIRCLE_SECURE_H
#define QN_CIRCLE_SECURE_H

#include "runtime/work.h"
#include "workloads/circle/scalar.h"

/* Each check names what it refuses by `what`, as in "the input of a fold". */

quern_status qn_check_qm31(quern_qm31 value, const char *what);
quern_status qn_check_point(const quern_circle_point *point);

/* The elements in each of `count` > 0 slices, which must be whole and as many in each. */
quern_status qn_rows_of(const quern_slice *slices, size_t count, unsigned element_bytes, const char *what,
                        uint64_t *rows);
quern_status qn_secure_rows(const quern_secure_column *column, const char *what, uint64_t *rows);

/* Refuses all but the powers of two from 2^least to the size of the largest domain. */
quern_status qn_check_domain(uint64_t rows, unsigned least, const char *what);

/* Secure column `index` of an operand that is made of them. */
static inline qm31_offsets qn_secure_offsets(const struct qn_placed *operand, size_t index) {
    const i64 *of = operand->offsets + 4 * index;
    return (qm31_offsets){{of[0], of[1], of[2], of[3]}};
}

static inline unsigned qn_lanes(const struct qn_run *run) {
    return run->runner->facts.vector_bytes ? run->runner->facts.vector_bytes / 4 : 1;
}

/* The usual items in a group: a power of two. */
uint32_t qn_group_items(const struct qn_run *run);

/* Sets the groups and items, and launches: each lane takes `each` of `count` things. */
quern_status qn_launch_over(const struct qn_run *run, uint64_t count, unsigned each, struct qn_launch launch);

/* A known-answer test. `calls` gets a buffer of seeded M31 words and leaves all its results there, after
 * which the words must have this digest. Digests come from a build that agrees with Stwo in tests/circle/. */
enum { QN_KNOWN_WORDS = 1 << 13 };
quern_status qn_test_by_digest(quern_context *context, const char *what,
                               quern_status (*calls)(quern_buffer *words), uint64_t digest);

/* Parts of that buffer. */
static inline quern_slice qn_words(quern_buffer *buffer, uint64_t first, uint64_t count) {
    return (quern_slice){buffer, first * sizeof(uint32_t), count * sizeof(uint32_t)};
}

static inline quern_secure_column qn_secure_words(quern_buffer *buffer, uint64_t first, uint64_t rows) {
    return (quern_secure_column){{qn_words(buffer, first, rows), qn_words(buffer, first + rows, rows),
                                  qn_words(buffer, first + 2 * rows, rows),
                                  qn_words(buffer, first + 3 * rows, rows)}};
}

#endif
