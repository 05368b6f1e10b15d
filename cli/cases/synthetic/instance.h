/* Makes a zkey as `snarkjs groth16 setup` does, but from the secrets themselves. With u, v and w the columns
 * of the matrices A, B and C as polynomials at tau, a variable has the points u, v and (beta u + alpha v + w)
 * / delta.
 *
 * Generic over MAKER, the function's name; API(name), a name in the curve's public header; and FQ_MODULUS. */
#include "cli/cases/synthetic/synthetic.h"
#include "quern/team.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

typedef API(fr) scalar;
#define ADD API(fr_add)
#define MUL API(fr_mul)
#define OF API(fr_of)

enum { SIGNAL = 1, FIRST_PRIVATE = 2, TERM_BYTES = 44, POINTS_AT_ONCE = 1 << 20 };

struct maker {
    quern_context *context;
    struct synthetic_circuit circuit;
    struct qn_random random;
    uint32_t n;
    scalar tau, alpha, beta, delta, one, radix; /* a product with the last is stored times R^2 */
    scalar *values, *lagrange, *columns[3];     /* n each */
    char *at;                                   /* the next byte of the file */
    quern_buffer *scalars, *points;
};

static scalar draw(struct maker *m) {
    scalar x;
    for (int k = 0; k < 4; k++)
        x.limbs[k] = qn_random_next(&m->random) >> (k == 3 ? 3 : 0);
    return x;
}

static void put(struct maker *m, const void *data, size_t bytes) {
    memcpy(m->at, data, bytes);
    m->at += bytes;
}

static void put_u32(struct maker *m, uint32_t value) {
    put(m, &value, sizeof value);
}

/* Gives the section's start, for end_section. */
static char *start_section(struct maker *m, uint32_t id) {
    put_u32(m, id);
    return m->at += sizeof(uint64_t);
}

static void end_section(const struct maker *m, char *start) {
    const uint64_t bytes = (uint64_t)(m->at - start);
    memcpy(start - sizeof bytes, &bytes, sizeof bytes);
}

static void put_fr_modulus(struct maker *m) {
    uint64_t r[4];
    API(fr_to_integer)(r, API(fr_sub)(OF(0), m->one));
    r[0]++;
    put_u32(m, sizeof r);
    put(m, r, sizeof r);
}

/* Sets m->lagrange[i] to factor / n times the sum over k of (x / omega^i)^k. With the factor 1, that is
 * Lagrange's polynomial of row i, at x. */
static quern_status evaluate_lagrange(struct maker *m, scalar factor, scalar x) {
    m->lagrange[0] = factor;
    for (uint32_t k = 1; k < m->n; k++)
        m->lagrange[k] = MUL(m->lagrange[k - 1], x);
    return API(ntt_inverse_host)(m->context, m->lagrange, m->circuit.log_size,
                                 API(fr_root_of_unity)(5, m->circuit.log_size), NULL, QUERN_NTT_NATURAL);
}

/* Adds an entry to A, B or C. A NULL coefficient is 1. The file lists those of the first two. */
static void add_term(struct maker *m, uint32_t matrix, uint32_t row, uint32_t variable,
                     const scalar *coefficient) {
    scalar *column = &m->columns[matrix][variable];
    *column = ADD(*column, coefficient ? MUL(*coefficient, m->lagrange[row]) : m->lagrange[row]);
    if (matrix == 2)
        return;
    const scalar stored = coefficient ? MUL(*coefficient, m->radix) : m->radix;
    put(m, (const uint32_t[]){matrix, row, variable}, 3 * sizeof(uint32_t));
    put(m, &stored, sizeof stored);
}

/* Every 4^k-th row has 2^k terms, and the middle one has as many as there are rows. That is under 2.5 a row.
 */
static uint32_t uneven_length(const struct maker *m, uint32_t row) {
    return row + 1 == m->n / 2 ? m->n : (uint32_t)qn_bit(qn_lowest(row + 1) / 2);
}

/* Adds a sum over the variables up to the row's own, and gives its value. B has only even ones. */
static scalar add_sum(struct maker *m, uint32_t matrix, uint32_t row) {
    scalar sum = OF(0);
    for (uint32_t k = uneven_length(m, row); k > 0; k--) {
        const uint32_t variable =
            (FIRST_PRIVATE + (uint32_t)(qn_random_next(&m->random) % (row + 1))) & ~matrix;
        const scalar coefficient = draw(m);
        add_term(m, matrix, row, variable, &coefficient);
        sum = ADD(sum, MUL(coefficient, m->values[variable]));
    }
    return sum;
}

/* Row i starts from variable i + 2. The last of a chain defines the public signal. */
static void add_row(struct maker *m, uint32_t row) {
    const uint32_t step = m->circuit.shape == SYNTHETIC_BITS ? 20 : 1, own = FIRST_PRIVATE + row,
                   result = row % step          ? own
                            : own + step < m->n ? own + step
                                                : SIGNAL;
    if (m->circuit.shape == SYNTHETIC_UNEVEN) {
        const scalar a = add_sum(m, 0, row);
        m->values[result] = MUL(a, add_sum(m, 1, row));
    } else {
        add_term(m, 0, row, own, NULL);
        add_term(m, 1, row, own, NULL);
        m->values[result] = result != own                    ? MUL(m->values[own], m->values[own])
                            : qn_random_next(&m->random) & 1 ? m->one
                                                             : (scalar){{0}};
    }
    add_term(m, 2, row, result, NULL);
}

/* Writes the section of the matrices, and fills in the columns and the witness. */
static quern_status put_matrices(struct maker *m) {
    const uint32_t rows = m->n - FIRST_PRIVATE;
    QN_TRY(evaluate_lagrange(m, m->one, m->tau));
    m->values[0] = m->one;
    m->values[rows ? FIRST_PRIVATE : SIGNAL] = draw(m);
    char *start = start_section(m, 4);
    put_u32(m, 0);
    for (uint32_t row = 0; row < rows; row++)
        add_row(m, row);
    for (uint32_t variable = 0; variable < FIRST_PRIVATE; variable++)
        add_term(m, 0, rows + variable, variable, NULL);
    const uint32_t terms = (uint32_t)((m->at - start) / TERM_BYTES);
    memcpy(start, &terms, sizeof terms);
    end_section(m, start);
    return QUERN_OK;
}

/* Writes a section of multiples of a group's generator. */
static quern_status put_points(struct maker *m, uint32_t id, bool in_g2, const scalar *factors,
                               uint64_t count) {
    char *start = start_section(m, id);
    for (uint64_t first = 0; first < count; first += POINTS_AT_ONCE) {
        const uint64_t length = qn_min(POINTS_AT_ONCE, count - first);
        const quern_slice scalars = {m->scalars, 0, length * sizeof *factors},
                          points = {m->points, 0, length * (in_g2 ? sizeof(API(g2)) : sizeof(API(g1)))};
        QN_TRY(quern_buffer_write(m->scalars, 0, factors + first, scalars.bytes, NULL));
        QN_TRY(in_g2 ? API(g2_multiples)(points, API(g2_generator)(), scalars)
                     : API(g1_multiples)(points, API(g1_generator)(), scalars));
        QN_TRY(quern_buffer_read(m->points, 0, m->at, points.bytes, NULL));
        m->at += points.bytes;
    }
    end_section(m, start);
    return QUERN_OK;
}

static void put_g1(struct maker *m, scalar factor) {
    const API(g1) point = API(g1_mul)(API(g1_generator)(), factor);
    put(m, &point, sizeof point);
}

static void put_g2(struct maker *m, scalar factor) {
    const API(g2) point = API(g2_mul)(API(g2_generator)(), factor);
    put(m, &point, sizeof point);
}

/* As in snarkjs's keys, gamma is 1. */
static void put_header(struct maker *m) {
    static const uint64_t q[] = {FQ_MODULUS};
    put(m, "zkey", 4);
    put(m, (const uint32_t[]){1, 10}, 2 * sizeof(uint32_t));
    char *start = start_section(m, 1);
    put_u32(m, 1);
    end_section(m, start);
    start = start_section(m, 2);
    put_u32(m, sizeof q);
    put(m, q, sizeof q);
    put_fr_modulus(m);
    put(m, (const uint32_t[]){m->n, 1, m->n}, 3 * sizeof(uint32_t));
    put_g1(m, m->alpha);
    put_g1(m, m->beta);
    put_g2(m, m->beta);
    put_g2(m, m->one);
    put_g1(m, m->delta);
    put_g2(m, m->delta);
    end_section(m, start);
}

/* H's factors are Lagrange's polynomials of the odd points of a domain of 2n, at tau, over delta. */
static quern_status put_zkey(struct maker *m) {
    enum { NO_CONTRIBUTIONS_BYTES = 68 };
    const scalar over_delta = API(fr_inverse)(m->delta),
                 shift = API(fr_root_of_unity)(5, m->circuit.log_size + 1);
    scalar *const u = m->columns[0], *const v = m->columns[1], *const w = m->columns[2];
    put_header(m);
    /* Section 3 depends on section 4, but some provers take them only in order. */
    char *const third = m->at;
    m->at += sizeof(uint32_t) + sizeof(uint64_t) + FIRST_PRIVATE * sizeof(API(g1));
    QN_TRY(put_matrices(m));
    char *const fifth = m->at;
    for (uint32_t i = 0; i < m->n; i++)
        w[i] = MUL(ADD(ADD(MUL(m->beta, u[i]), MUL(m->alpha, v[i])), w[i]),
                   i < FIRST_PRIVATE ? m->one : over_delta);
    QN_TRY(evaluate_lagrange(
        m, MUL(API(fr_sub)(m->one, API(fr_pow)(m->tau, m->n)), MUL(over_delta, API(fr_inverse)(OF(2)))),
        MUL(m->tau, API(fr_inverse)(shift))));
    m->at = third;
    QN_TRY(put_points(m, 3, false, w, FIRST_PRIVATE));
    m->at = fifth;
    QN_TRY(put_points(m, 5, false, u, m->n));
    QN_TRY(put_points(m, 6, false, v, m->n));
    QN_TRY(put_points(m, 7, true, v, m->n));
    QN_TRY(put_points(m, 8, false, w + FIRST_PRIVATE, m->n - FIRST_PRIVATE));
    QN_TRY(put_points(m, 9, false, m->lagrange, m->n));
    char *start = start_section(m, 10);
    put(m, (const char[NO_CONTRIBUTIONS_BYTES]){0}, NO_CONTRIBUTIONS_BYTES);
    end_section(m, start);
    return QUERN_OK;
}

static void put_wtns(struct maker *m) {
    put(m, "wtns", 4);
    put(m, (const uint32_t[]){2, 2}, 2 * sizeof(uint32_t));
    char *start = start_section(m, 1);
    put_fr_modulus(m);
    put_u32(m, m->n);
    end_section(m, start);
    start = start_section(m, 2);
    for (uint32_t i = 0; i < m->n; i++) {
        uint64_t integer[4];
        API(fr_to_integer)(integer, m->values[i]);
        put(m, integer, sizeof integer);
    }
    end_section(m, start);
}

/* Each file gets more memory than it fills. */
static quern_status make_files(struct maker *m, struct synthetic_files *files) {
    enum { HEADER_BYTES = 4096, ROW_BYTES = 5 * TERM_BYTES + 4 * sizeof(API(g1)) + sizeof(API(g2)) };
    const uint64_t n = m->n, at_once = qn_min(n, POINTS_AT_ONCE);
    char *zkey = malloc(HEADER_BYTES + n * ROW_BYTES), *wtns = malloc(HEADER_BYTES + n * sizeof(scalar));
    *files = (struct synthetic_files){{.data = zkey}, {.data = wtns}};
    if (!zkey || !wtns || !(m->values = calloc(5 * n, sizeof(scalar))))
        return quern_team_fail(QUERN_NO_MEMORY, "the host is out of memory");
    m->lagrange = m->values + n;
    for (uint64_t k = 0; k < 3; k++)
        m->columns[k] = m->values + (2 + k) * n;
    QN_TRY(quern_buffer_create(m->context, at_once * sizeof(scalar), &m->scalars));
    QN_TRY(quern_buffer_create(m->context, at_once * sizeof(API(g2)), &m->points));
    m->at = zkey;
    QN_TRY(put_zkey(m));
    files->zkey.bytes = (uint64_t)(m->at - zkey);
    m->at = wtns;
    put_wtns(m);
    files->wtns.bytes = (uint64_t)(m->at - wtns);
    return QUERN_OK;
}

quern_status MAKER(quern_context *context, struct synthetic_circuit circuit, struct synthetic_files *files) {
    struct maker m = {.context = context,
                      .circuit = circuit,
                      .random = qn_random_from(circuit.seed),
                      .n = (uint32_t)qn_bit(circuit.log_size),
                      .one = OF(1),
                      .radix = API(fr_pow)(OF(2), 256)};
    m.tau = draw(&m);
    m.alpha = draw(&m);
    m.beta = draw(&m);
    m.delta = draw(&m);
    const quern_status status = make_files(&m, files);
    quern_buffer_destroy(m.scalars);
    quern_buffer_destroy(m.points);
    free(m.values);
    return status;
}
