/* The host's share of the sumcheck, by the kernels of kernels/stacked/lists.c on the calling thread. */
#include "workloads/stacked/lists.h"

#include "kernels/stacked/args.h"
#include "modules/stacked_lists.h"
#include "runtime/context.h"
#include "support/bits.h"

/* One group on the CPU is a plain call, which cannot fail. */
static void run(const quern_context *host, const struct qn_kernel *kernel, size_t count, bb4 factor,
                bb4 *output, const bb4 *first, const bb4 *second) {
    const stacked_list_args args = {count, {factor.c[0], factor.c[1], factor.c[2], factor.c[3]}};
    const struct qn_launch launch = {.kernel = kernel,
                                     .groups = 1,
                                     .items = 1,
                                     .buffers = {{output, 0}, {(void *)first, 0}, {(void *)second, 0}},
                                     .args = &args,
                                     .args_bytes = sizeof args};
    if (count)
        qn_launch((quern_context *)host, &launch);
}

void qn_list_scale(const quern_context *host, bb4 *to, const bb4 *from, size_t count, bb4 factor) {
    run(host, &qn_kernel_stacked_lists_scale, count, factor, to, from, NULL);
}

void qn_list_powers(const quern_context *host, bb4 *powers, size_t count, bb4 x) {
    if (count)
        powers[0] = BB4_ONE;
    for (size_t done = 1; done < count; done *= 2, x = bb4_mul(x, x))
        qn_list_scale(host, powers + done, powers, qn_min(done, count - done), x);
}

void qn_pyramid_raise(const quern_context *host, bb4 *pyramid, unsigned from, unsigned to, const bb4 *point) {
    for (size_t size = qn_bit(from); size < qn_bit(to); size *= 2, point++) {
        qn_list_scale(host, pyramid + 2 * size, pyramid + size, size, bb4_sub(BB4_ONE, *point));
        qn_list_scale(host, pyramid + 3 * size, pyramid + size, size, *point);
    }
}

const bb4 *qn_pyramid_of(const quern_context *host, bb4 *pyramid, unsigned variables, const bb4 *point) {
    pyramid[1] = BB4_ONE;
    qn_pyramid_raise(host, pyramid, 0, variables, point);
    return pyramid + qn_bit(variables);
}

void qn_terms_round(const quern_context *host, struct qn_terms terms, bb4 sums[2]) {
    run(host, &qn_kernel_stacked_lists_round, terms.count, BB4_ZERO, sums, terms.values, terms.weights);
}

void qn_terms_fold(const quern_context *host, struct qn_terms *terms, bb4 challenge) {
    run(host, &qn_kernel_stacked_lists_fold, terms->count, challenge, terms->values, NULL, NULL);
    run(host, &qn_kernel_stacked_lists_fold, terms->count, challenge, terms->weights, NULL, NULL);
    terms->count = (terms->count + 1) / 2;
}

/* A rotation gives each row the weight of the row before. Only for entry 0 does that borrow from the unbound
 * bits, which is what the third table is for. */
void qn_stage_terms(const quern_context *host, struct qn_terms terms, const bb4 *sums, const bb4 *at_r,
                    const bb4 factors[QN_SUMS]) {
    const size_t size = terms.count / QN_SUMS;
    for (size_t k = 0; k < QN_SUMS; k++) {
        qn_list_scale(host, terms.weights + k * size, at_r, size, factors[k]);
        for (size_t x = 0; x < size; x++)
            terms.values[k * size + x] = sums[k == QN_PLAIN ? x : size + 2 * x + (k == QN_CARRIED)];
    }
    bb4 *rotated = terms.weights + QN_ROTATED * size, *carried = terms.weights + QN_CARRIED * size;
    bb4 before = BB4_ZERO;
    for (size_t x = 0; x < size; x++) {
        rotated[x] = bb4_add(rotated[x], before);
        before = carried[x];
        carried[x] = BB4_ZERO;
    }
    carried[0] = before;
}
