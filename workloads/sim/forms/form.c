/* What all forms of a simulator have in common. */
#include "workloads/sim/forms/form.h"

#include "runtime/team/team.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

quern_status qn_sim_open(const struct qn_form *form, quern_context *context, unsigned qubits,
                         quern_precision precision, qn_test *test, quern_sim **made) {
    quern_sim *sim = *made = calloc(1, sizeof *sim);
    QN_ALLOCATED(sim);
    sim->form = form;
    sim->context = context;
    sim->qubits = qubits;
    sim->real_bytes = precision == QUERN_COMPLEX64 ? sizeof(float) : sizeof(double);
    sim->test = test;
    QN_TRY(form->create(sim));
    qn_sim_restart(sim);
    return QUERN_OK;
}

void quern_sim_destroy(quern_sim *sim) {
    if (!sim)
        return;
    sim->form->destroy(sim);
    qn_queue_free(&sim->fuser.queue);
    free(sim);
}

quern_precision quern_sim_precision(const quern_sim *sim) {
    return sim && sim->real_bytes == sizeof(float) ? QUERN_COMPLEX64 : QUERN_COMPLEX128;
}

void qn_sim_restart(quern_sim *sim) {
    for (uint8_t q = 0; q < QUERN_SIM_MAX_QUBITS; q++)
        sim->wire[q] = q;
    qn_fuser_clear(&sim->fuser);
    sim->lost = false;
    sim->form->restart(sim);
}

quern_status qn_sim_copy(quern_sim *to, const quern_sim *from) {
    qn_sim_restart(to);
    memcpy(to->wire, from->wire, sizeof to->wire);
    return to->form->copy(to, from);
}

quern_status qn_sim_usable(const quern_sim *sim) {
    QN_REQUIRE(sim, "the simulator is NULL");
    return sim->lost
               ? qn_fail(QUERN_DEVICE, "the state was lost in an earlier failure; call quern_sim_restart")
               : QUERN_OK;
}

quern_status qn_sim_settle(quern_sim *sim, const struct qn_call *call) {
    QN_TRY(qn_sim_usable(sim));
    return sim->form->settle(sim, call);
}

double qn_sim_tolerance(const quern_sim *sim) {
    return (sim->real_bytes == sizeof(double) ? DBL_EPSILON : FLT_EPSILON) *
           (1024 + 64 * (double)sim->stats.passes + 4 * (double)sim->batch_gates);
}

void qn_sim_begin_call(const quern_sim *sim) {
    if (sim && sim->form->is_collective)
        qn_team_begin_job(sim->context);
}

quern_status qn_sim_end_call(const quern_sim *sim, quern_status status) {
    return sim && sim->form->is_collective ? qn_team_end_job(sim->context, status) : status;
}
