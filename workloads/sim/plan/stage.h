/* Fills a pass's stages with the gates that can run in them. Terms are held back until a gate mixes one of
 * their wires, across stages and passes, so that as many as possible share one multiplication. */
#ifndef QN_SIM_STAGE_H
#define QN_SIM_STAGE_H

#include "workloads/sim/plan/program.h"

enum { QN_MOST_TERMS = 384 }; /* held back at once */

struct qn_stager {
    struct qn_program *program;
    struct qn_gate *gates; /* the window; what is written to the program is marked done */
    size_t count;
    const qn_complex *numbers;
    struct qn_gate *held[QN_MOST_TERMS]; /* terms that could run now */
    size_t held_count;
    qn_complex scalar; /* that the amplitudes have yet to be multiplied by */
    bool progressed;
};

void qn_stager_start(struct qn_stager *stager, struct qn_program *program, unsigned real_bytes,
                     struct qn_gate *gates, size_t count, const qn_complex *numbers);

/* Adds a stage on four wires. False if the table filled up. */
bool qn_stager_add_stage(struct qn_stager *stager, uint64_t slots);

/* Applies the scalar, and the held terms if no later pass has a better use for them. False if the pass has
 * done nothing. */
bool qn_stager_finish(struct qn_stager *stager);

#endif
