/* Factors matrices into the forms that the pass kernel applies in place. Diagonal factors become terms, which
 * cost almost nothing: the scheduler multiplies all that precede a rotation into its one factor. */
#include "workloads/sim/plan/lower.h"

#include "support/bits.h"
#include "workloads/sim/plan/matrix.h"

#include <string.h>

/* A pivot is at least this share of the largest candidate. Rounding errors grow by about its inverse, and a
 * smaller pivot costs an exchange of rows. */
#define PIVOT_SHARE 0.125

/* A rotation's cosine is at least this, which bounds how far amplitudes grow before they are scaled back. */
#define LEAST_COSINE (1.0 / 256)

static const struct qn_condition always;

static struct qn_condition and_also(struct qn_condition condition, uint64_t mask, uint64_t want) {
    return (struct qn_condition){condition.mask | mask, condition.want | want};
}

void qn_lower_term(struct qn_queue *queue, struct qn_condition condition, qn_complex factor) {
    if (qn_magnitude(factor - 1) > QN_ROUNDING / 4)
        qn_queue_push(queue, QN_GATE_TERM, 0, condition, &factor);
}

/* Phases become a product over sets of wires that are all 1, as most gates have few such factors and they
 * merge with others. That divides, so other entries each get a term of their own. */
void qn_lower_diagonal(struct qn_queue *queue, uint64_t wires, struct qn_condition condition,
                       const qn_complex *entries) {
    const size_t size = qn_bit(qn_popcount(wires));
    qn_complex factors[16];
    bool phases = true;
    for (size_t i = 0; i < size; i++) {
        factors[i] = entries[i];
        phases &= qn_is_near_unit_circle(entries[i]);
    }
    for (size_t bit = 1; phases && bit < size; bit *= 2)
        for (size_t i = 0; i < size; i++)
            if (i & bit)
                factors[i] *= qn_reciprocal(factors[i ^ bit]);
    for (size_t i = 0; i < size; i++) {
        const uint64_t ones = qn_deposit(i, wires);
        qn_lower_term(queue, and_also(condition, phases ? ones : wires, ones), factors[i]);
    }
}

/* m = m00 diag(1, after) [1 p; q 1] diag(1, before), if it has that form with p and q real, as unitaries do.
 */
static bool lower_rotation(struct qn_queue *queue, uint64_t wire, const qn_complex m[4]) {
    if (qn_magnitude(m[0]) < LEAST_COSINE || qn_magnitude(m[0]) > 2 || m[1] == 0)
        return false;
    const qn_complex inverse = qn_reciprocal(m[0]), ratio = m[1] * inverse;
    const double p = copysign(cabs(ratio), creal(ratio));
    const qn_complex before = ratio / p, after = m[3] * inverse * conj(before);
    if (!qn_is_near_unit_circle(after) || fabs(p) > 2 / LEAST_COSINE)
        return false;
    const qn_complex q = m[2] * inverse * qn_reciprocal(after);
    if (fabs(cimag(q)) * qn_magnitude(m[0]) > 2 * QN_ROUNDING || fabs(creal(q)) > 2 / LEAST_COSINE)
        return false;
    const struct qn_condition one = {wire, wire};
    qn_lower_term(queue, one, before);
    qn_queue_push(queue, QN_GATE_ROTATE, wire, always, (qn_complex[]){m[0], p + I * creal(q)});
    qn_lower_term(queue, one, after);
    return true;
}

void qn_lower_single(struct qn_queue *queue, unsigned wire, struct qn_condition condition,
                     const qn_complex m[4]) {
    const qn_complex flipped[4] = {m[2], m[3], m[0], m[1]};
    if (qn_is_diagonal(m, 2)) {
        qn_lower_diagonal(queue, qn_bit(wire), condition, (qn_complex[]){m[0], m[3]});
    } else if (qn_is_diagonal(flipped, 2)) {
        qn_lower_diagonal(queue, qn_bit(wire), condition, (qn_complex[]){m[2], m[1]});
        qn_queue_push(queue, QN_GATE_FLIP, qn_bit(wire), condition, NULL);
    } else if (condition.mask || !lower_rotation(queue, qn_bit(wire), m)) {
        qn_queue_push(queue, QN_GATE_MATRIX1, qn_bit(wire), condition, m);
    }
}

/* Exchanges basis states i and j of two wires. */
static void push_exchange(struct qn_queue *queue, uint64_t wires, unsigned i, unsigned j) {
    const unsigned via = i ^ 1;
    const unsigned direct[][2] = {{i, j}}, around[][2] = {{i, via}, {via, j}, {i, via}};
    const bool adjacent = (i ^ j) != 3;
    for (int k = 0; k < (adjacent ? 1 : 3); k++) {
        const unsigned *step = adjacent ? direct[k] : around[k];
        const uint64_t target = qn_deposit(step[0] ^ step[1], wires), control = wires ^ target;
        qn_queue_push(queue, QN_GATE_FLIP, target,
                      (struct qn_condition){control, qn_deposit(step[0], wires) & control}, NULL);
    }
}

static unsigned choose_pivot(const qn_complex m[16], unsigned k) {
    unsigned best = k;
    for (unsigned row = k + 1; row < 4; row++)
        if (qn_magnitude(m[4 * row + k]) > qn_magnitude(m[4 * best + k]))
            best = row;
    return qn_magnitude(m[4 * k + k]) >= PIVOT_SHARE * qn_magnitude(m[4 * best + k]) ? k : best;
}

/* Gaussian elimination in place; row k was exchanged with pivots[k]. */
static void factor_lu(qn_complex m[16], unsigned pivots[3]) {
    for (unsigned k = 0; k < 3; k++) {
        pivots[k] = choose_pivot(m, k);
        for (unsigned column = 0; column < 4; column++) {
            const qn_complex entry = m[4 * k + column];
            m[4 * k + column] = m[4 * pivots[k] + column];
            m[4 * pivots[k] + column] = entry;
        }
        for (unsigned row = k + 1; row < 4 && m[4 * k + k] != 0; row++) {
            m[4 * row + k] /= m[4 * k + k];
            for (unsigned column = k + 1; column < 4; column++)
                m[4 * row + column] -= m[4 * row + k] * m[4 * k + column];
        }
    }
}

/* U is to be divided by its first entry, so the first column must not be small beside the others. That is so
 * of any unitary; for other matrices a term takes the difference. */
static void balance_first_column(struct qn_queue *queue, uint64_t wires, qn_complex m[16]) {
    double first = 0, largest = 0;
    for (int i = 0; i < 16; i++) {
        const double magnitude = qn_magnitude(m[i]);
        largest = magnitude > largest ? magnitude : largest; /* fmax here crashes gcc 12 for aarch64 */
        first = i % 4 == 0 && magnitude > first ? magnitude : first;
    }
    if (first >= PIVOT_SHARE * largest)
        return;
    qn_lower_term(queue, (struct qn_condition){wires, 0}, first / largest);
    for (int i = 0; i < 16; i += 4)
        m[i] = first > 0 ? m[i] / first * largest : largest;
}

void qn_lower_pair(struct qn_queue *queue, uint64_t wires, const qn_complex m[16]) {
    if (qn_is_diagonal(m, 4)) {
        qn_lower_diagonal(queue, wires, always, (qn_complex[]){m[0], m[5], m[10], m[15]});
        return;
    }
    qn_complex numbers[17], *lu = numbers + 1;
    unsigned pivots[3];
    memcpy(lu, m, 16 * sizeof *m);
    balance_first_column(queue, wires, lu);
    factor_lu(lu, pivots);
    numbers[0] = lu[0];
    for (int i = 0; i < 16; i++)
        if (i % 4 >= i / 4)
            lu[i] /= numbers[0];
    qn_queue_push(queue, QN_GATE_MATRIX2, wires, always, numbers);
    for (unsigned k = 3; k-- > 0;)
        if (pivots[k] != k)
            push_exchange(queue, wires, k, pivots[k]);
}
