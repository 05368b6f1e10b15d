/* Choices of tiles that are judged by the passes that would follow, for passes long enough to repay that.
 * Both functions take gates and a rule as qn_choose_wires does, and `room` for a copy of the gates. */
#ifndef QN_SIM_FORESEE_H
#define QN_SIM_FORESEE_H

#include "workloads/sim/plan/choose.h"

/* The best of several good choices. It saves about one pass in fifteen of a random circuit. */
uint64_t qn_foresee_wires(const struct qn_gate *gates, size_t count, const struct qn_choice_rule *rule,
                          const uint8_t *position, bool thorough, struct qn_gate *room);

/* How many tiles the gates would take, or more than `most`. */
unsigned qn_foresee_tiles(const struct qn_gate *gates, size_t count, const struct qn_choice_rule *rule,
                          const uint8_t *position, unsigned most, struct qn_gate *room);

#endif
