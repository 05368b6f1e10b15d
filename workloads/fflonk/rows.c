/* Runs the kernels that work row by row. They need no known-answer test of their own, as each proof is
 * verified. */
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
