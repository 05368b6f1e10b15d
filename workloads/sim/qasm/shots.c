/* Runs many shots as one tree of branches, depth first.
 *
 * Where the machine asks for an outcome, the shots that have come so far are split by a binomial draw. The
 * smaller part goes on and the larger waits, so at most log2(shots) forks wait at once. A fork keeps a copy
 * of the state if one fits; otherwise its state is rebuilt from an earlier fork's, or from the start, along
 * the recorded outcomes. Rebuilding draws no random numbers, so memory has no say in the result. */
#include "workloads/sim/qasm/counts.h"

#include "quern/team.h"
#include "workloads/sim/sim.h"

#include <math.h>
#include <stdlib.h>
#include <sys/random.h>

enum { MAX_FORKS = 64, SAMPLES_PER_DRAW = 1 << 20 };

/* An outcome, and what the amplitudes that agree with it are multiplied by to keep the norm at 1. */
struct turn {
    bool outcome;
    double scale;
};

struct fork {
    struct qasm_shot shot; /* stopped at the question */
    uint64_t shots;
    size_t depth; /* turns before it */
    struct turn turn;
    bool has_state;
    quern_sim *state; /* kept for the next fork in this place */
};

struct run {
    struct qasm_machine machine;
    struct qasm_shot start;
    struct qn_random random;
    uint64_t all_shots, finished;
    uint64_t shots;            /* on the present branch */
    QN_LIST(struct turn) path; /* that it has taken */
    struct fork forks[MAX_FORKS];
    unsigned fork_count;
    QN_LIST(uint64_t) drawn;
    struct qasm_table samples, keys;
};

static uint64_t count_heads(struct qn_random *random, uint64_t coins) {
    uint64_t heads = qn_popcount(qn_random_next(random) & qn_low_bits(coins % 64));
    for (uint64_t i = 0; i < coins / 64; i++)
        heads += qn_popcount(qn_random_next(random));
    return heads;
}

/* How many of `count` uniform numbers lie below p. They are compared with p a binary digit at a time, all
 * together, so the draw is exact, and a rounding error in p almost never changes it. */
static uint64_t binomial(uint64_t seed, uint64_t count, double p) {
    struct qn_random random = qn_random_from(seed);
    uint64_t below = 0;
    while (count && p > 0) {
        const uint64_t zeros = count_heads(&random, count);
        const bool digit = p >= 0.5;
        below += digit ? zeros : 0;
        count = digit ? count - zeros : zeros;
        p = 2 * p - digit;
    }
    return below;
}

static quern_status collapse(struct run *run, struct turn turn) {
    const unsigned qubit = (unsigned)run->machine.shot.question;
    quern_complex projector[2] = {{0, 0}, {0, 0}};
    projector[turn.outcome].re = turn.scale;
    qn_machine_answer(&run->machine, turn.outcome);
    return quern_sim_diagonal(run->machine.sim, &qubit, 1, projector, QUERN_NO_CONTROLS);
}

static quern_status take(struct run *run, struct turn turn, uint64_t shots) {
    QN_TRY(QN_APPEND(run->path, turn));
    run->shots = shots;
    run->machine.done = (double)run->finished / (double)run->all_shots;
    run->machine.share = (double)shots / (double)run->all_shots;
    return collapse(run, turn);
}

static quern_status try_to_keep_state(quern_sim *sim, struct fork *fork) {
    if (!fork->state)
        QN_TRY(qn_sim_create_spare(sim, &fork->state));
    fork->has_state = fork->state != NULL;
    return fork->has_state ? quern_sim_copy(fork->state, sim) : QUERN_OK;
}

static quern_status split(struct run *run) {
    const unsigned qubit = (unsigned)run->machine.shot.question;
    double weights[2];
    QN_TRY(qn_machine_report(&run->machine));
    QN_TRY(quern_sim_marginal(run->machine.sim, &qubit, 1, weights));
    const uint64_t ones =
        binomial(qn_random_next(&run->random), run->shots, weights[1] / (weights[0] + weights[1]));
    const uint64_t shots[2] = {run->shots - ones, ones};
    const bool larger = shots[1] > shots[0];
    const struct turn most = {larger, 1 / sqrt(weights[larger])};
    if (!shots[!larger])
        return take(run, most, run->shots);
    struct fork *fork = &run->forks[run->fork_count++];
    *fork =
        (struct fork){.shots = shots[larger], .depth = run->path.count, .turn = most, .state = fork->state};
    QN_TRY(qn_machine_save(&run->machine, &fork->shot));
    QN_TRY(try_to_keep_state(run->machine.sim, fork));
    return take(run, (struct turn){!larger, 1 / sqrt(weights[!larger])}, shots[!larger]);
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
        QN_TRY(collapse(run, run->path.at[i]));
        QN_TRY(qn_machine_run(machine));
    }
    return QUERN_OK;
}

/* Passes on the status of a step that stores results. */
static quern_status explain_shortage(const struct run *run, quern_status status) {
    if (status == QUERN_NO_MEMORY)
        qn_set_error("no room for the counts of %zu or more different results: %s; run fewer shots, or keep "
                     "fewer bits",
                     (size_t)qn_max(run->keys.entries.count, run->samples.entries.count), quern_error());
    return status;
}

static quern_status tally(struct run *run, uint64_t qubits, uint64_t shots) {
    uint32_t number;
    QN_TRY(explain_shortage(run, qn_table_enter(&run->samples, &qubits, sizeof qubits, &number)));
    run->samples.entries.at[number].tally += shots;
    return QUERN_OK;
}

/* Tallies how the open measurements of the present branch's shots come out. */
static quern_status sample(struct run *run, uint64_t open) {
    quern_sim *sim = run->machine.sim;
    QN_TRY(QN_RESERVE(run->drawn, qn_min(run->shots, SAMPLES_PER_DRAW)));
    for (uint64_t done = 0; done < run->shots; done += SAMPLES_PER_DRAW) {
        const size_t count = qn_min(run->shots - done, SAMPLES_PER_DRAW);
        if (done)
            QN_TRY(qn_progress(quern_sim_context(sim), "shots",
                               (double)(run->finished + done) / (double)run->all_shots));
        QN_TRY(quern_sim_sample(sim, count, run->drawn.at));
        for (size_t i = 0; i < count; i++)
            QN_TRY(tally(run, run->drawn.at[i] & open, 1));
    }
    return QUERN_OK;
}

static quern_status finish_branch(struct run *run) {
    struct qasm_machine *machine = &run->machine;
    const uint64_t open = qn_counts_open_qubits(machine);
    machine->done = (double)(run->finished + run->shots) / (double)run->all_shots;
    machine->share = 0;
    QN_TRY(qn_machine_report(machine));
    quern_sim_seed(machine->sim, qn_random_next(&run->random));
    QN_TRY(open ? sample(run, open) : tally(run, 0, run->shots));
    run->finished += run->shots;
    QN_TRY(explain_shortage(run, qn_counts_add(&run->keys, machine, &run->samples)));
    qn_table_release(&run->samples);
    return QUERN_OK;
}

static quern_status run_branches(struct run *run, const quern_circuit *circuit, quern_sim *sim) {
    QN_TRY(qn_machine_start(&run->machine, circuit, sim, true));
    QN_TRY(qn_machine_save(&run->machine, &run->start));
    QN_TRY(quern_sim_restart(sim));
    for (;;) {
        QN_TRY(qn_machine_run(&run->machine));
        if (run->machine.shot.question != QASM_NO_QUESTION) {
            QN_TRY(split(run));
            continue;
        }
        QN_TRY(finish_branch(run));
        if (!run->fork_count)
            return QUERN_OK;
        QN_TRY(return_to_fork(run));
        struct fork *fork = &run->forks[--run->fork_count];
        qn_shot_release(&fork->shot);
        QN_TRY(take(run, fork->turn, fork->shots));
    }
}

static void release(struct run *run) {
    for (unsigned i = 0; i < MAX_FORKS; i++) {
        if (i < run->fork_count)
            qn_shot_release(&run->forks[i].shot);
        quern_sim_destroy(run->forks[i].state);
    }
    qn_machine_release(&run->machine);
    qn_shot_release(&run->start);
    qn_table_release(&run->samples);
    qn_table_release(&run->keys);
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
    struct run run = {.random = qn_random_from(chosen), .all_shots = shots, .shots = shots};
    quern_status status = run_branches(&run, circuit, sim);
    if (status == QUERN_OK)
        status = explain_shortage(&run, qn_counts_create(&run.keys, chosen, counts));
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
