/* The public circuit: compiled, rehearsed once to find its faults and its size, and applied to a state. */
#include "workloads/sim/qasm/compiler.h"
#include "workloads/sim/qasm/machine.h"
#include "workloads/sim/sim.h"

#include "runtime/observe.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>

static quern_status mark_dynamic(quern_circuit *circuit, const struct qasm_instruction *at) {
    char *place;
    QN_ALLOCATED(asprintf(&place, "%s:%u", qn_table_key(&circuit->files, at->file), at->line) >= 0);
    circuit->info.dynamic = place;
    return QUERN_OK;
}

/* Guesses 0 for every outcome. That may be impossible, so a fault met after a guess is left for a real shot
 * to meet, unless it is the circuit's length or width. */
static quern_status rehearse(quern_circuit *circuit, struct qasm_machine *machine) {
    QN_TRY(qn_machine_start(machine, circuit, NULL, true));
    machine->new_places = &circuit->places;
    quern_status status;
    while ((status = qn_machine_run(machine)) == QUERN_OK && machine->shot.question != QASM_NO_QUESTION) {
        if (!circuit->info.dynamic)
            QN_TRY(mark_dynamic(circuit, &circuit->code.at[machine->shot.next]));
        circuit->questions++;
        qn_machine_answer(machine, false);
    }
    circuit->steps = machine->shot.steps;
    circuit->info.gates = machine->shot.gates;
    const bool fatal = machine->exhausted || circuit->places.overflowed;
    return status == QUERN_INVALID && machine->guessing && !fatal ? QUERN_OK : status;
}

static quern_status describe_registers(quern_circuit *circuit) {
    quern_register *registers = calloc(circuit->registers.count + 1, sizeof *registers);
    QN_ALLOCATED(registers);
    for (size_t i = 0; i < circuit->registers.count; i++)
        registers[i] = (quern_register){.name = qn_table_key(&circuit->names, circuit->registers.at[i].name),
                                        .bits = circuit->registers.at[i].bits};
    circuit->info.registers = registers;
    circuit->info.register_count = circuit->registers.count;
    return QUERN_OK;
}

static quern_status build(quern_circuit *circuit, const char *name, const char *text, size_t bytes,
                          const quern_qasm_options *options) {
    circuit->max_steps =
        options->max_steps ? qn_min(options->max_steps, qn_bit(52)) : QUERN_QASM_DEFAULT_STEPS;
    QN_TRY(qn_compile_circuit(circuit, name, text, bytes, options));
    QN_TRY(describe_registers(circuit));
    struct qasm_machine machine;
    const quern_status status = rehearse(circuit, &machine);
    qn_machine_release(&machine);
    return status == QUERN_OK ? qn_settle_places(circuit) : status;
}

static quern_status create(const char *name, const char *text, size_t bytes,
                           const quern_qasm_options *options, quern_circuit **result) {
    quern_circuit *circuit = calloc(1, sizeof *circuit);
    QN_ALLOCATED(circuit);
    QN_TRY_OR(build(circuit, name, text, bytes, options ? options : &(quern_qasm_options){0}),
              quern_circuit_destroy(circuit));
    *result = circuit;
    return QUERN_OK;
}

quern_status quern_qasm_load(const char *path, const quern_qasm_options *options, quern_circuit **circuit) {
    QN_OBSERVE(NULL);
    QN_REQUIRE(path && circuit, "quern_qasm_load needs a path and a place for the circuit");
    *circuit = NULL;
    return create(path, NULL, 0, options, circuit);
}

quern_status quern_qasm_parse(const char *text, size_t bytes, const char *name,
                              const quern_qasm_options *options, quern_circuit **circuit) {
    QN_OBSERVE(NULL);
    QN_REQUIRE(text && name && circuit, "quern_qasm_parse needs text, its name and a place for the circuit");
    *circuit = NULL;
    return create(name, text, bytes, options, circuit);
}

void quern_circuit_destroy(quern_circuit *circuit) {
    if (!circuit)
        return;
    free((void *)circuit->info.dynamic);
    free((void *)circuit->info.registers);
    free(circuit->code.at);
    free(circuit->gates.at);
    free(circuit->registers.at);
    free(circuit->limbs.at);
    free(circuit->parameters.at);
    free(circuit->entries.at);
    free(circuit->places.of.at);
    qn_table_release(&circuit->names);
    qn_table_release(&circuit->files);
    free(circuit);
}

const quern_circuit_info *quern_circuit_describe(const quern_circuit *circuit) {
    static const quern_circuit_info empty = {0};
    return circuit ? &circuit->info : &empty;
}

/* Matrices that the caller gave are compared as gates are, when they run. */
quern_status qn_require_same_run(const quern_circuit *circuit, const quern_sim *sim, uint64_t shots,
                                 const uint64_t *seed) {
    const quern_team_input inputs[] = {
        {"the circuit", &circuit->text_digest, sizeof circuit->text_digest},
        {"the values of the circuit's inputs", &circuit->input_digest, sizeof circuit->input_digest},
        {"the circuit's parameters", circuit->parameters.at,
         circuit->parameters.count * sizeof *circuit->parameters.at},
        {"the number of shots", &shots, sizeof shots},
        {"the seed", seed, seed ? sizeof *seed : 0}};
    return sim->form->is_collective ? quern_team_compare(sim->context, inputs, QN_COUNT(inputs)) : QUERN_OK;
}

static quern_status apply(struct qasm_machine *machine, const quern_circuit *circuit, quern_sim *sim) {
    QN_TRY(qn_require_same_run(circuit, sim, 0, NULL));
    QN_TRY(qn_machine_start(machine, circuit, sim, false));
    for (;;) {
        QN_TRY(qn_machine_run(machine));
        const bool finished = machine->shot.question == QASM_NO_QUESTION;
        machine->done = finished;
        QN_TRY(qn_machine_report(machine));
        if (finished)
            return QUERN_OK;
        unsigned outcome;
        QN_TRY(quern_sim_measure(sim, (unsigned)machine->shot.question, &outcome));
        qn_machine_answer(machine, outcome);
    }
}

quern_status quern_circuit_apply(const quern_circuit *circuit, quern_sim *sim) {
    QN_OBSERVE_OF(sim);
    QN_TRY(qn_sim_share_failure(sim, qn_require_room(circuit, sim)));
    struct qasm_machine machine = {0};
    const quern_status status = QN_COLLECTIVE(sim, apply(&machine, circuit, sim));
    qn_machine_release(&machine);
    return status;
}
