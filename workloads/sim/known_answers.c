/* The test that a device passes before it is trusted with a state: a circuit that uses every operation of the
 * pass kernel, in several stages, and whose amplitudes have a closed form. A device that
 * will get blocks runs it as those too. */
#include "workloads/sim/plan/matrix.h"
#include "workloads/sim/sim.h"

enum { QUBITS = 13, PROBES = 16 };

static double tilt(unsigned qubit) {
    return 0.4 + 0.07 * qubit;
}

static double turn(unsigned qubit) {
    return 0.3 + 0.4 * qubit;
}

static quern_complex to_public(qn_complex z) {
    return (quern_complex){creal(z), cimag(z)};
}

/* Entry of the unitary that takes a qubit's |0> to cos(tilt)|0> + e^(i turn) sin(tilt)|1>. */
static qn_complex entry(unsigned qubit, unsigned row, unsigned column) {
    const double real = row == column ? cos(tilt(qubit)) : row ? sin(tilt(qubit)) : -sin(tilt(qubit));
    return row ? real * cexp(I * turn(qubit)) : real;
}

/* Qubits 0 and 1 are prepared by one matrix, qubit 2 by a controlled one and a negatively controlled one, and
 * the others singly. Then come controlled phases between neighbours, and a CX from each low qubit to a high
 * one. */
static quern_status apply_circuit(quern_sim *sim) {
    quern_complex m[16];
    for (unsigned i = 0; i < 16; i++)
        m[i] = to_public(entry(0, i >> 2 & 1, i & 1) * entry(1, i >> 3, i >> 1 & 1));
    QN_TRY(quern_sim_matrix(sim, (const unsigned[]){0, 1}, 2, m, QUERN_NO_CONTROLS));
    for (unsigned q = QUBITS - 1; q >= 2; q--) {
        for (unsigned i = 0; i < 4; i++)
            m[i] = to_public(entry(q, i >> 1, i & 1));
        QN_TRY(quern_sim_matrix(sim, &q, 1, m, (quern_controls){.ones = q == 2 ? qn_bit(9) : 0}));
    }
    QN_TRY(quern_sim_matrix(sim, (const unsigned[]){2}, 1, m, (quern_controls){.zeros = qn_bit(9)}));
    for (unsigned q = 0; q + 1 < QUBITS; q++)
        QN_TRY(quern_sim_phase(sim, tilt(q), (quern_controls){.ones = (uint64_t)3 << q}));
    for (unsigned q = 0; q < QUBITS / 2; q++)
        QN_TRY(quern_sim_cx(sim, q, QUBITS - QUBITS / 2 + q));
    return QUERN_OK;
}

static qn_complex expected_amplitude(uint64_t index) {
    index ^= (index & qn_low_bits(QUBITS / 2)) << (QUBITS - QUBITS / 2);
    qn_complex amplitude = 1;
    for (unsigned q = 0; q < QUBITS; q++)
        amplitude *= entry(q, index >> q & 1, 0) * ((index >> q & 3) == 3 ? cexp(I * tilt(q)) : 1);
    return amplitude;
}

static quern_status expect(const quern_sim *sim, const char *what, qn_complex got, qn_complex wanted) {
    if (cabs(got - wanted) <= qn_sim_tolerance(sim) * cabs(wanted) + qn_sim_tolerance(sim) / 1024)
        return QUERN_OK;
    return qn_fail(QUERN_MISMATCH, "%s came out as %.9g%+.9gi, not %.9g%+.9gi", what, creal(got), cimag(got),
                   creal(wanted), cimag(wanted));
}

static quern_status check(quern_sim *sim) {
    QN_TRY(apply_circuit(sim));
    uint64_t indices[PROBES];
    quern_complex amplitudes[PROBES];
    for (uint64_t k = 0; k < PROBES; k++)
        indices[k] = k * 0x9E37 % qn_bit(QUBITS);
    QN_TRY(quern_sim_amplitudes(sim, indices, PROBES, amplitudes));
    for (int k = 0; k < PROBES; k++)
        QN_TRY(expect(sim, "an amplitude", qn_complex_of(amplitudes[k]), expected_amplitude(indices[k])));
    double weights[2];
    QN_TRY(quern_sim_marginal(sim, (const unsigned[]){3}, 1, weights));
    QN_TRY(expect(sim, "a probability", weights[0], pow(cos(tilt(3)), 2)));
    return expect(sim, "the norm", weights[0] + weights[1], 1);
}

static quern_status test(quern_context *context, quern_precision precision) {
    quern_sim *sim = NULL;
    QN_TRY(quern_sim_create(context, QUBITS, precision, &sim));
    quern_status status = check(sim);
    if (status == QUERN_OK && context->facts.has_fast_double_tiles) {
        qn_sim_restart(sim);
        sim->form->set_method(sim, QUERN_SIM_BLOCKS);
        status = check(sim);
    }
    quern_sim_destroy(sim);
    return status;
}

quern_status qn_sim_double_known_answers(quern_context *context) {
    return test(context, QUERN_COMPLEX128);
}

quern_status qn_sim_single_known_answers(quern_context *context) {
    return test(context, QUERN_COMPLEX64);
}
