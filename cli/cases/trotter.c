/* Times a Trotter step: rotations about random Pauli strings on all qubits. */
#include "cli/cases/circuits.h"
#include "support/bits.h"

#include <math.h>
#include <stdio.h>

enum { STRINGS = 100 };

struct trotter {
    quern_sim *sim;
    quern_pauli strings[STRINGS];
    double angles[STRINGS];
};

/* The simulator knows nothing of a state that has been written to, and so takes no shortcut. */
static quern_status prepare(void *job) {
    quern_sim *sim = ((struct trotter *)job)->sim;
    QN_TRY(quern_sim_restart(sim));
    QN_TRY(quern_sim_write(sim, 0, 1, &(quern_complex){1, 0}));
    return quern_sim_flush(sim);
}

static quern_status run(void *job) {
    const struct trotter *trotter = job;
    for (size_t k = 0; k < STRINGS; k++)
        QN_TRY(quern_sim_pauli_rotation(trotter->sim, trotter->strings[k], trotter->angles[k],
                                        QUERN_NO_CONTROLS));
    return quern_sim_flush(trotter->sim);
}

static quern_status measure(struct trotter *trotter, unsigned qubits, struct bench *bench) {
    struct qn_random random = qn_random_from(1);
    for (size_t k = 0; k < STRINGS; k++) {
        trotter->strings[k].x = qn_random_next(&random) & qn_low_bits(qubits);
        trotter->strings[k].z = qn_random_next(&random) & qn_low_bits(qubits);
        trotter->angles[k] = qn_random_unit(&random);
    }
    QN_TRY(quern_sim_create(bench->context, qubits, bench->precision, &trotter->sim));
    QN_TRY(bench_measure(bench, prepare, run, trotter));
    quern_complex there, back;
    QN_TRY(quern_sim_read(trotter->sim, 0, 1, &there));
    for (size_t k = STRINGS; k-- > 0;)
        QN_TRY(quern_sim_pauli_rotation(trotter->sim, trotter->strings[k], -trotter->angles[k],
                                        QUERN_NO_CONTROLS));
    QN_TRY(quern_sim_read(trotter->sim, 0, 1, &back));
    const bool doubles = bench->precision == QUERN_COMPLEX128;
    const double bound = doubles ? 1e-12 : 1e-4;
    if (!(hypot(there.re - 1, there.im) > bound && hypot(back.re - 1, back.im) <= bound))
        snprintf(bench->wrong, sizeof bench->wrong,
                 "the step and its inverse do not lead away from |0...0> and back");
    const char *precision = doubles ? "double" : "single";
    bench_add(bench, "{si ss si}", "qubits", (int)qubits, "precision", precision, "strings", STRINGS);
    snprintf(bench->note, sizeof bench->note, "%u qubits, %s, %d strings", qubits, precision, STRINGS);
    return QUERN_OK;
}

quern_status trotter_bench(struct bench *bench) {
    struct trotter trotter = {0};
    const quern_status status = measure(&trotter, bench_qubits(bench), bench);
    quern_sim_destroy(trotter.sim);
    return status;
}
