/* What the files of the public calls, and the OpenQASM front end, share. */
#ifndef QN_SIM_SIM_H
#define QN_SIM_SIM_H

#include "workloads/sim/forms/form.h"

/* Checks a list of qubits, and gives it as a mask. */
quern_status qn_sim_mask_of(const quern_sim *sim, const unsigned *qubits, unsigned count, uint64_t *mask);

/* Another simulator of the same kind; or NULL, if it would take over half of a device's free memory. */
quern_status qn_sim_create_spare(const quern_sim *sim, quern_sim **spare);

/* Settles, and prepares for the form's `draw`. Call its `stop_sampling` even if this fails. */
quern_status qn_sim_start_sampling(quern_sim *sim, size_t shots);

qn_test qn_sim_double_known_answers, qn_sim_single_known_answers;

#endif
