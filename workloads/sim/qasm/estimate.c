/* How long a circuit takes on a CPU and on a GPU. */
#include "support/cores.h"
#include "workloads/sim/qasm/program.h"

#include <math.h>

struct qn_stretch qn_typical_stretch(const quern_circuit *circuit, uint64_t shots) {
    const double questions = (double)circuit->questions;
    /* Each question may double the branches, until there is one for each shot. */
    return (struct qn_stretch){.qubits = circuit->info.used_qubits,
                               .gates = (double)circuit->info.gates / (questions + 1),
                               .branches = fmin(fmax((double)shots, 1), exp2(fmin(questions, 64))),
                               .cores = 1};
}

static double seconds_of(const quern_circuit *circuit, struct qn_stretch stretch, uint64_t shots) {
    const double branches = stretch.branches;
    const double stretches = 2 * branches - 1 + ((double)circuit->questions - log2(branches)) * branches;
    /* A CPU's shot goes down a tree, and in a large state on through memory that no cache holds. */
    const double core_shot = 1e-9 * stretch.qubits + 1e-7 * fmax(0, exp2(stretch.qubits / 2.0 - 11) - 0.25);
    const double gpu_shot = 1e-9, gpu_least = 2e-4;
    return stretches * fmin(qn_seconds_in_turn(stretch), qn_seconds_in_batch(stretch)) +
           (stretch.on_gpu ? gpu_least + (double)shots * gpu_shot
                           : (double)shots * core_shot / stretch.cores);
}

quern_estimate quern_circuit_estimate(const quern_circuit *circuit, uint64_t shots, unsigned threads) {
    const double brief_seconds = 1e-3; /* counting the cores would add much to it */
    if (!circuit)
        return (quern_estimate){0, 0};
    struct qn_stretch on_cpu = qn_typical_stretch(circuit, shots), on_gpu = on_cpu;
    on_gpu.on_gpu = true;
    if (seconds_of(circuit, on_cpu, shots) > brief_seconds)
        on_cpu.cores = qn_cores_for(threads);
    return (quern_estimate){seconds_of(circuit, on_cpu, shots), seconds_of(circuit, on_gpu, shots)};
}
