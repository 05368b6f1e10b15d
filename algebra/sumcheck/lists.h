/* The host's share of a sumcheck, over any small field: passes over short lists of extension elements in host
 * memory, which take microseconds. They run on the calling thread, in the CPU's vectors. */
#ifndef QN_ALGEBRA_LISTS_H
#define QN_ALGEBRA_LISTS_H

#include "algebra/small_field.h"

/* An instance: a field, the kernels of a module that includes kernels/sumcheck/lists.h over it, and a context
 * on the CPU that has loaded that module. So no call here can fail. */
struct qn_lists {
    const struct qn_small_field *field;
    const quern_kernel *scale, *fold_pairs, *product_round;
    quern_context *host;
};

/* `to` may be `from`. */
void qn_list_scale(const struct qn_lists *lists, ext_words *to, const ext_words *from, size_t count,
                   ext_words factor);

/* Writes 1, x, x^2 and so on. */
void qn_list_powers(const struct qn_lists *lists, ext_words *powers, size_t count, ext_words x);

/* Nested eq tables have the table of a point's first k variables, 2^k weights, at index 2^k. Given table
 * `from`, this makes those up to `to`: each has the next variable of `point` as its top bit. */
void qn_eq_tables_extend(const struct qn_lists *lists, ext_words *tables, unsigned from, unsigned to,
                         const ext_words *point);

/* Makes them all, from table 0, which is 1. Gives the last. */
const ext_words *qn_eq_tables(const struct qn_lists *lists, ext_words *tables, unsigned variables,
                              const ext_words *point);

/* A sum of values times weights. A round of its sumcheck pairs each even term with the next, or at the end
 * with zeros. */
struct qn_terms {
    ext_words *values, *weights;
    size_t count;
};

/* Adds to `sums` the round's polynomial at 1 and at 2. */
void qn_terms_round(const struct qn_lists *lists, struct qn_terms terms, ext_words sums[2]);

/* Ends the round: binds its variable, which halves the terms. */
void qn_terms_fold(const struct qn_lists *lists, struct qn_terms *terms, ext_words challenge);

#endif
