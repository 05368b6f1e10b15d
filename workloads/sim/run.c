/* Runs the queued gates: in passes where the state is, or in sweeps through the device if it is on the host.
 */
#include "workloads/sim/split/split.h"
#include "workloads/sim/sweep.h"

/* From this size on, a device is waited for between passes when there is a progress callback, so that what it
 * is told is true and a cancellation is prompt. */
enum { WATCHED_QUBITS = 24 };

static quern_status run_pass(quern_sim *sim, const struct qn_hold *job, struct qn_scheduler *scheduler) {
    if (!qn_schedule_pass(scheduler))
        return qn_fail(QUERN_DEVICE, "no gate could be scheduled, which is a fault in quern");
    if (sim->context->options.progress && sim->stored >= WATCHED_QUBITS)
        QN_TRY(quern_context_wait(job->runner));
    sim->stats.passes++;
    return qn_launch_pass(job->runner, scheduler, sim->program.table, sim->program.bytes,
                          qn_buffer_span(sim->state), 0);
}

static quern_status run_queue(quern_sim *sim, const struct qn_hold *job, struct qn_sweeper *sweeper) {
    struct qn_queue *queue = &sim->fuser.queue;
    struct qn_scheduler scheduler = {.queue = queue,
                                     .layout = &sim->layout,
                                     .shape = qn_pass_shape_for(job->runner, sim->real_bytes, sim->stored),
                                     .qubits = sim->stored,
                                     .local_bits = sim->stored,
                                     .program = &sim->program};
    const double total = (double)qn_queue_length(queue);
    for (;;) {
        const uint64_t chunk_wires = sweeper ? qn_sweep_choose(sweeper) : 0;
        if (chunk_wires) {
            qn_report_fallback(sim->context, QN_STREAMED,
                               "%s, so the state is in host memory and streams through the device",
                               qn_hold_shortfall(job).text);
            sim->reported = true;
            scheduler.tile = 0;
            QN_TRY(qn_sim_lose_unless(sim, qn_sweep(sweeper, chunk_wires)));
        } else {
            qn_sim_note_host(sim, job);
            QN_TRY(qn_sim_lose_unless(sim, run_pass(sim, job, &scheduler)));
        }
        if (qn_queue_length(queue) == 0)
            return QUERN_OK;
        const double left = (double)qn_queue_length(queue) / total * (sim->progress_to - sim->progress_from);
        QN_TRY(qn_progress(sim->context, "gates", sim->progress_to - left));
    }
}

quern_status qn_sim_run(quern_sim *sim) {
    /* If the two states agreed after the latest pass, any difference since is what the caller wrote. */
    if (sim->exposed && sim->passes_checked == sim->stats.passes)
        QN_TRY(qn_sim_copy_to_twin(sim));
    qn_fuser_drain(&sim->fuser, UINT64_MAX); /* the latest gate reserved the room */
    if (qn_queue_length(&sim->fuser.queue) == 0)
        return QUERN_OK;
    struct qn_hold job;
    QN_TRY(qn_sim_begin(sim, NULL, &job));
    struct qn_sweeper *sweeper = job.runner == job.context ? NULL : qn_sweeper_create(sim, job.runner);
    const quern_status status = run_queue(sim, &job, sweeper);
    qn_sweeper_destroy(sweeper);
    qn_hold_end(&job);
    return status;
}

quern_status qn_sim_settle_for(quern_sim *sim, const struct qn_request *request) {
    QN_TRY(qn_sim_usable(sim));
    if (sim->split)
        return QN_COLLECTIVE(sim, qn_split_settle_for(sim, request));
    QN_TRY(qn_sim_run(sim));
    if (!sim->twin)
        return QUERN_OK;
    QN_TRY(qn_sim_run(sim->twin));
    return qn_sim_compare_with_twin(sim);
}

quern_status qn_sim_settle(quern_sim *sim) {
    return qn_sim_settle_for(sim, &(struct qn_request){0});
}

quern_status quern_sim_flush(quern_sim *sim) {
    QN_REQUIRE(sim, "the simulator is NULL");
    if (sim->split)
        return QN_COLLECTIVE(sim, qn_split_flush(sim));
    QN_TRY(qn_sim_settle(sim));
    if (sim->blank) {
        struct qn_hold job;
        QN_TRY(qn_sim_begin(sim, NULL, &job));
        qn_hold_end(&job);
    }
    return qn_sim_lose_unless(sim, quern_context_wait(sim->home));
}
