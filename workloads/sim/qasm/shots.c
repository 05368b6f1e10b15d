/* Runs many shots as one tree of branches. Those of a small circuit run side by side, and others here, depth
 * first, on the caller's simulator.
 *
 * A branch that waits, a fork, keeps a copy of the state if one fits. Otherwise its state is rebuilt from an
 * earlier fork's, or from the start, along the recorded outcomes. */
#include "workloads/sim/qasm/branch.h"

#include "quern/team.h"
#include "workloads/sim/sim.h"

#include <stdlib.h>
#include <sys/random.h>

enum { MAX_FORKS = 64 };

struct fork {
    struct qasm_shot shot; /* stopped at the question */
    struct qasm_branch branch;
    size_t depth; /* turns before it */
    bool has_state;
    quern_sim *state; /* kept for the next fork in this place */
};

struct run {
    struct qasm_machine machine;
    struct qasm_shot start;
    uint64_t finished;              /* shots */
    struct qasm_branch branch;      /* the present one */
    QN_LIST(struct qasm_turn) path; /* that it has taken */
    struct fork forks[MAX_FORKS];
    unsigned fork_count;
    QN_LIST(uint64_t) drawn;
    struct qasm_counter counter;
};

static double part_of_all(const struct run *run, uint64_t shots) {
    return (double)shots / (double)run->counter.all_shots;
}

static quern_status take(struct run *run, struct qasm_branch branch) {
    QN_TRY(QN_APPEND(run->path, branch.turn));
    run->branch = branch;
    run->machine.done = part_of_all(run, run->finished);
    run->machine.share = part_of_all(run, branch.shots);
    return qn_branch_take(&run->machine, branch.turn);
}

static quern_status try_to_keep_state(quern_sim *sim, struct fork *fork) {
    if (!fork->state)
        QN_TRY(qn_sim_create_spare(sim, &fork->state));
    fork->has_state = fork->state != NULL;
    return fork->has_state ? quern_sim_copy(fork->state, sim) : QUERN_OK;
}

/* `*done` tells that all the shots have run. */
static quern_status split(struct run *run, bool *done) {
    struct qasm_machine *machine = &run->machine;
    const unsigned qubit = (unsigned)machine->shot.question;
    double weights[2];
    QN_TRY(qn_machine_report(machine));
    QN_TRY(quern_sim_marginal(machine->sim, &qubit, 1, weights));
    struct qasm_branch smaller = run->branch;
    const struct qasm_branch larger = qn_branch_split(&smaller, weights);
    if (larger.shots && run->branch.shots == run->counter.all_shots)
        QN_TRY(qn_run_side_by_side(machine, run->branch, weights, &run->counter, done));
    if (*done)
        return QUERN_OK;
    if (larger.shots) {
        struct fork *fork = &run->forks[run->fork_count++];
        *fork = (struct fork){.branch = larger, .depth = run->path.count, .state = fork->state};
        QN_TRY(qn_shot_copy(machine->circuit, &machine->shot, &fork->shot));
        QN_TRY(try_to_keep_state(machine->sim, fork));
    }
    return take(run, smaller);
}

/* Brings the machine and the state to the latest fork's question. */
static quern_status return_to_fork(struct run *run) {
    struct qasm_machine *machine = &run->machine;
    const struct fork *kept = NULL;
    for (unsigned i = 0; i < run->fork_count; i++)
        kept = run->forks[i].has_state ? &run->forks[i] : kept;
    QN_TRY(kept ? quern_sim_copy(machine->sim, kept->state) : quern_sim_restart(machine->sim));
    qn_machine_restore(machine, kept ? &kept->shot : &run->start);
    QN_TRY(qn_machine_run(machine));
    run->path.count = run->forks[run->fork_count - 1].depth;
    for (size_t i = kept ? kept->depth : 0; i < run->path.count; i++) {
        QN_TRY(qn_branch_take(machine, run->path.at[i]));
        QN_TRY(qn_machine_run(machine));
    }
    return QUERN_OK;
}

/* Counts how the open measurements of the present branch's shots come out. */
static quern_status sample(struct run *run) {
    quern_sim *sim = run->machine.sim;
    const uint64_t shots = run->branch.shots;
    QN_TRY(QN_RESERVE(run->drawn, qn_min(shots, QN_SHOTS_AT_ONCE)));
    QN_TRY(qn_sim_start_sampling(sim, shots));
    for (uint64_t done = 0; done < shots; done += QN_SHOTS_AT_ONCE) {
        const struct sim_shots numbers = {run->branch.key, done, qn_min(shots - done, QN_SHOTS_AT_ONCE)};
        if (done)
            QN_TRY(qn_progress(sim->context, "shots", part_of_all(run, run->finished + done)));
        QN_TRY(sim->form->draw(sim, numbers, run->drawn.at));
        QN_TRY(qn_counter_add(&run->counter, run->drawn.at, numbers.count));
    }
    return QUERN_OK;
}

static quern_status finish_branch(struct run *run) {
    struct qasm_machine *machine = &run->machine;
    machine->done = part_of_all(run, run->finished + run->branch.shots);
    machine->share = 0;
    QN_TRY(qn_machine_report(machine));
    QN_TRY(qn_counter_begin(&run->counter, machine));
    const quern_status status = qn_shot_is_open(machine->circuit, &machine->shot) ? sample(run) : QUERN_OK;
    machine->sim->form->stop_sampling(machine->sim);
    QN_TRY(status);
    run->finished += run->branch.shots;
    return qn_counter_end(&run->counter, run->branch.shots);
}

static quern_status run_branches(struct run *run, const quern_circuit *circuit, quern_sim *sim) {
    QN_TRY(qn_machine_start(&run->machine, circuit, sim, true));
    QN_TRY(qn_shot_copy(circuit, &run->machine.shot, &run->start));
    QN_TRY(quern_sim_restart(sim));
    for (bool done = false; !done;) {
        QN_TRY(qn_machine_run(&run->machine));
        if (run->machine.shot.question != QASM_NO_QUESTION) {
            QN_TRY(split(run, &done));
            continue;
        }
        QN_TRY(finish_branch(run));
        if (!run->fork_count)
            break;
        QN_TRY(return_to_fork(run));
        struct fork *fork = &run->forks[--run->fork_count];
        qn_shot_release(&fork->shot);
        QN_TRY(take(run, fork->branch));
    }
    return QUERN_OK;
}

static void release(struct run *run) {
    for (unsigned i = 0; i < MAX_FORKS; i++) {
        if (i < run->fork_count)
            qn_shot_release(&run->forks[i].shot);
        quern_sim_destroy(run->forks[i].state);
    }
    qn_machine_release(&run->machine);
    qn_shot_release(&run->start);
    qn_counter_release(&run->counter);
    free(run->path.at);
    free(run->drawn.at);
}

static quern_status run_shots(const quern_circuit *circuit, quern_sim *sim, uint64_t shots,
                              const uint64_t *seed, quern_counts **counts) {
    QN_TRY(qn_require_room(circuit, sim));
    QN_REQUIRE(shots >= 1 && shots <= QUERN_QASM_MAX_SHOTS, "the number of shots must be from 1 to %llu",
               QUERN_QASM_MAX_SHOTS);
    QN_TRY(qn_require_same_run(circuit, sim, shots, seed));
    uint64_t chosen = seed ? *seed : 0;
    if (!seed && getentropy(&chosen, sizeof chosen) != 0)
        return qn_fail(QUERN_DEVICE, "the operating system gives no random seed; pass one");
    /* A seed of our own choosing survives being read as a double, as from JSON. */
    chosen >>= seed ? 0 : 11;
    if (sim->form->is_collective)
        QN_TRY(quern_team_broadcast(sim->context, 0, &chosen, sizeof chosen));
    quern_sim_seed(sim, chosen);
    struct run run = {.branch = {.shots = shots, .key = qn_random_next(&sim->random)},
                      .counter = {.threads = sim->context->threads, .all_shots = shots}};
    quern_status status = run_branches(&run, circuit, sim);
    if (status == QUERN_OK)
        status = qn_counter_finish(&run.counter, chosen, counts);
    release(&run);
    return status;
}

quern_status quern_circuit_run(const quern_circuit *circuit, quern_sim *sim, uint64_t shots,
                               const uint64_t *seed, quern_counts **counts) {
    QN_OBSERVE_OF(sim);
    if (!counts)
        return qn_sim_share_failure(sim,
                                    qn_fail(QUERN_INVALID, "quern_circuit_run needs a place for the counts"));
    *counts = NULL;
    const quern_status status = QN_COLLECTIVE(sim, run_shots(circuit, sim, shots, seed, counts));
    if (status != QUERN_OK) {
        quern_counts_destroy(*counts);
        *counts = NULL;
    }
    return status;
}
