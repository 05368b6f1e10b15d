/* Runs the kernels that work row by row. They need no known-answer test of their own, as each proof is
 * verified. */
#include "modules/fflonk_rows.h"
#include "workloads/fflonk/key.h"

quern_status qn_rows_run(const quern_kernel *kernel, row_args args, enum qn_access access, quern_slice output,
                         const quern_slice *inputs, unsigned count) {
    if (args.count == 0)
        args.count = output.bytes / sizeof(quern_fr);
    struct qn_work work = {"fflonk prover's step", qn_fr_known_answers,
                           .operands = {{access, &output, 1, 0}}};
    for (unsigned k = 0; k < count; k++)
        work.operands[k + 1] = (struct qn_operand){QN_READ, &inputs[k], 1, 0};
    return qn_run_elementwise_work(work, kernel, args.count, &args, sizeof args);
}

/* Says whether any of the numbers is at least the bound. */
static quern_status any_large(quern_buffer *counter, quern_slice numbers, const uint64_t bound[4],
                              bool *any) {
    const row_args args = {.numbers = {u256_of_limbs(bound)}, .count = numbers.bytes / sizeof(quern_fr)};
    uint32_t count = 0;
    QN_TRY(quern_buffer_fill(counter, 0, 0, sizeof count, NULL));
    QN_TRY(qn_rows_run(&qn_kernel_fflonk_rows_count_large, args, QN_UPDATE, qn_whole(counter), &numbers, 1));
    QN_TRY(quern_buffer_read(counter, 0, &count, sizeof count, NULL));
    *any = count != 0;
    return QUERN_OK;
}

/* Finds the first such number by halving the range. Where there is none, it takes one launch. */
static quern_status bisect(quern_buffer *counter, quern_slice numbers, const uint64_t bound[4],
                           uint64_t *index) {
    uint64_t count = numbers.bytes / sizeof(quern_fr);
    bool any = false;
    QN_TRY(any_large(counter, numbers, bound, &any));
    *index = any ? 0 : count;
    while (any && count > 1) {
        bool in_lower = false;
        QN_TRY(any_large(counter, qn_elements(numbers, *index, count / 2), bound, &in_lower));
        *index += in_lower ? 0 : count / 2;
        count = in_lower ? count / 2 : count - count / 2;
    }
    return QUERN_OK;
}

quern_status qn_find_large(quern_slice numbers, const uint64_t bound[4], uint64_t *index) {
    quern_buffer *counter;
    QN_TRY(quern_buffer_create(qn_buffer_context(numbers.buffer), sizeof(uint32_t), &counter));
    const quern_status status = bisect(counter, numbers, bound, index);
    quern_buffer_destroy(counter);
    return status;
}
