/* A branch is the shots that have measured the same so far. Its random numbers depend only on the seed and
 * its outcomes, so a result is the same in whatever order, and in whatever memory, the branches run. */
#ifndef QN_QASM_BRANCH_H
#define QN_QASM_BRANCH_H

#include "workloads/sim/qasm/counts.h"

/* An outcome, and what the amplitudes that agree with it are multiplied by to keep the norm at 1. */
struct qasm_turn {
    bool outcome;
    double scale;
};

struct qasm_branch {
    uint64_t shots;
    uint64_t key;          /* of its random numbers */
    struct qasm_turn turn; /* that starts it */
};

/* Splits a branch's shots between two outcomes by a binomial draw. The branch becomes the smaller part that
 * has any, and the other is returned. If the smaller always goes on while the larger waits, at most
 * log2(shots) wait at once. */
struct qasm_branch qn_branch_split(struct qasm_branch *branch, const double weights[2]);

/* Answers the machine's question, and collapses its state. */
quern_status qn_branch_take(struct qasm_machine *machine, struct qasm_turn turn);

/* side_by_side.c. Runs the rest of a circuit, from the first question at which the shots of `root` split, and
 * counts them all. If that does not pay or cannot be done, `*done` is false, and nothing has changed. */
quern_status qn_run_side_by_side(struct qasm_machine *machine, struct qasm_branch root,
                                 const double weights[2], struct qasm_counter *counter, bool *done);

#endif
