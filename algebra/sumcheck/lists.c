/* Runs the kernels of kernels/sumcheck/lists.h, each as one group of one item. */
#include "algebra/sumcheck/lists.h"

#include "kernels/sumcheck/args.h"
#include "support/bits.h"

/* One group on the CPU is a plain call, which cannot fail. */
static void run(const struct qn_lists *lists, const quern_kernel *kernel, size_t count, ext_words factor,
                ext_words *output, const ext_words *first, const ext_words *second) {
    const mle_args args = {.count = count, .factor = factor};
    const struct qn_launch launch = {.kernel = kernel,
                                     .groups = 1,
                                     .items = 1,
                                     .buffers = {{output, 0}, {(void *)first, 0}, {(void *)second, 0}},
                                     .args = &args,
                                     .args_bytes = sizeof args};
    if (count)
        qn_launch(lists->host, &launch);
}

void qn_list_scale(const struct qn_lists *lists, ext_words *to, const ext_words *from, size_t count,
                   ext_words factor) {
    run(lists, lists->scale, count, factor, to, from, NULL);
}

void qn_list_powers(const struct qn_lists *lists, ext_words *powers, size_t count, ext_words x) {
    if (count)
        powers[0] = (ext_words){{lists->field->one}};
    for (size_t done = 1; done < count; done *= 2, x = lists->field->multiply(x, x))
        qn_list_scale(lists, powers + done, powers, qn_min(done, count - done), x);
}

void qn_eq_tables_extend(const struct qn_lists *lists, ext_words *tables, unsigned from, unsigned to,
                         const ext_words *point) {
    for (size_t size = qn_bit(from); size < qn_bit(to); size *= 2, point++) {
        qn_list_scale(lists, tables + 2 * size, tables + size, size,
                      qn_ext_sub(lists->field, (ext_words){{lists->field->one}}, *point));
        qn_list_scale(lists, tables + 3 * size, tables + size, size, *point);
    }
}

const ext_words *qn_eq_tables(const struct qn_lists *lists, ext_words *tables, unsigned variables,
                              const ext_words *point) {
    tables[1] = (ext_words){{lists->field->one}};
    qn_eq_tables_extend(lists, tables, 0, variables, point);
    return tables + qn_bit(variables);
}

void qn_terms_round(const struct qn_lists *lists, struct qn_terms terms, ext_words sums[2]) {
    run(lists, lists->product_round, terms.count, (ext_words){{0}}, sums, terms.values, terms.weights);
}

void qn_terms_fold(const struct qn_lists *lists, struct qn_terms *terms, ext_words challenge) {
    run(lists, lists->fold_pairs, terms->count, challenge, terms->values, NULL, NULL);
    run(lists, lists->fold_pairs, terms->count, challenge, terms->weights, NULL, NULL);
    terms->count = (terms->count + 1) / 2;
}
