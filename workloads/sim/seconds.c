/* Each time is a part for the stretch, a part for each gate, and parts for each amplitude. */
#include "workloads/sim/seconds.h"

#include <math.h>

double qn_seconds_in_turn(struct qn_stretch stretch) {
    const double gates_per_result = 21, amplitudes = exp2(stretch.qubits);
    if (stretch.on_gpu)
        return 28e-6 + 0.5e-6 * stretch.gates + 5e-13 * amplitudes * (stretch.gates + gates_per_result);
    /* A small state's passes are too short to keep many cores busy. */
    const double busy_cores = fmin(stretch.cores, fmax(1, stretch.qubits - 13.0));
    return 10e-6 + 0.3e-6 * stretch.gates +
           1.4e-10 * amplitudes * (stretch.gates / busy_cores + gates_per_result / stretch.cores);
}

/* Its gates are neither fused nor in vectors, but a state has a unit of its own and no launch or wait. The
 * first rounds have few branches. */
double qn_seconds_in_batch(struct qn_stretch stretch) {
    enum { MOST_GPU_QUBITS = 16, MOST_CPU_QUBITS = 15, LEAST_BRANCHES = 8, GPU_UNITS = 64 };
    if (stretch.qubits > (stretch.on_gpu ? MOST_GPU_QUBITS : MOST_CPU_QUBITS) ||
        stretch.branches < LEAST_BRANCHES)
        return INFINITY;
    const double units = fmin(stretch.branches / 4, stretch.on_gpu ? GPU_UNITS : stretch.cores);
    return 0.1e-6 * stretch.gates + 0.8e-9 * exp2(stretch.qubits) * (stretch.gates + 2) / units;
}
