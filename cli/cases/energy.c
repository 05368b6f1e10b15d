/* Times the terms of an Ising chain's energy, on a product state for which they are known. */
#include "cli/cases/circuits.h"
#include "support/bits.h"

#include <math.h>
#include <stdio.h>

struct energy {
    quern_sim *sim;
    size_t count;
    quern_pauli terms[2 * QUERN_SIM_MAX_QUBITS];
    double values[2 * QUERN_SIM_MAX_QUBITS], wanted[2 * QUERN_SIM_MAX_QUBITS];
};

static double tilt(unsigned qubit) {
    return (qubit + 1) / 10.0;
}

static void add_term(struct energy *energy, quern_pauli term, double wanted) {
    energy->terms[energy->count] = term;
    energy->wanted[energy->count++] = wanted;
}

static quern_status run(void *job) {
    struct energy *energy = job;
    return quern_sim_expectation(energy->sim, energy->terms, energy->count, energy->values);
}

static quern_status measure(struct energy *energy, unsigned qubits, struct bench *bench) {
    QN_TRY(quern_sim_create_shared(bench->context, qubits, bench->precision, &energy->sim));
    for (unsigned q = 0; q < qubits; q++) {
        const double c = cos(tilt(q) / 2), s = sin(tilt(q) / 2);
        QN_TRY(quern_sim_matrix(energy->sim, &q, 1, (quern_complex[]){{c, 0}, {-s, 0}, {s, 0}, {c, 0}},
                                QUERN_NO_CONTROLS));
        add_term(energy, (quern_pauli){.x = qn_bit(q)}, sin(tilt(q)));
        if (q > 0)
            add_term(energy, (quern_pauli){.z = 3 * qn_bit(q - 1)}, cos(tilt(q - 1)) * cos(tilt(q)));
    }
    QN_TRY(bench_measure(bench, NULL, run, energy));
    const bool doubles = bench->precision == QUERN_COMPLEX128;
    for (size_t k = 0; k < energy->count; k++)
        if (!(fabs(energy->values[k] - energy->wanted[k]) <= (doubles ? 1e-12 : 1e-4)))
            snprintf(bench->wrong, sizeof bench->wrong, "term %zu is %.12g, not %.12g", k, energy->values[k],
                     energy->wanted[k]);
    const char *precision = doubles ? "double" : "single";
    bench_add(bench, "{si ss si}", "qubits", (int)qubits, "precision", precision, "terms",
              (int)energy->count);
    snprintf(bench->note, sizeof bench->note, "%u qubits, %s, %zu terms", qubits, precision, energy->count);
    return QUERN_OK;
}

quern_status energy_bench(struct bench *bench) {
    struct energy energy = {0};
    const quern_status status = measure(&energy, bench_qubits(bench), bench);
    quern_sim_destroy(energy.sim);
    return status;
}
