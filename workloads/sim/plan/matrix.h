/* Small complex matrices on the host, row by row. */
#ifndef QN_SIM_MATRIX_H
#define QN_SIM_MATRIX_H

#include "workloads/sim/plan/queue.h"

#include <math.h>

/* Two numbers closer than this, for their size, differ only by rounding. */
#define QN_ROUNDING 1e-15

/* Within a factor of 1.42 of the modulus, and much cheaper. */
static inline double qn_magnitude(qn_complex z) {
    return fabs(creal(z)) + fabs(cimag(z));
}

/* Such numbers can be divided by. */
static inline bool qn_is_near_unit_circle(qn_complex z) {
    return qn_magnitude(z) > 0.5 && qn_magnitude(z) < 2;
}

/* 1 / z, for a number so moderate that it needs none of C's care for overflow. */
static inline qn_complex qn_reciprocal(qn_complex z) {
    return conj(z) * (1 / (creal(z) * creal(z) + cimag(z) * cimag(z)));
}

static inline qn_complex qn_complex_of(quern_complex z) {
    return __builtin_complex(z.re, z.im);
}

/* Whether all that is off the diagonal is rounding error, beside the least of what is on it. */
static inline bool qn_is_diagonal(const qn_complex *m, size_t size) {
    double least = INFINITY;
    for (size_t i = 0; i < size; i++)
        least = qn_magnitude(m[i * size + i]) < least ? qn_magnitude(m[i * size + i]) : least;
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column < size; column++)
            if (row != column && qn_magnitude(m[row * size + column]) > QN_ROUNDING * least)
                return false;
    return true;
}

/* Applies a 2 by 2 matrix to two rows of `size` entries. */
static inline void qn_mix_rows(const qn_complex m[4], qn_complex *first, qn_complex *second, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const qn_complex x = first[i], y = second[i];
        first[i] = m[0] * x + m[1] * y;
        second[i] = m[2] * x + m[3] * y;
    }
}

/* product = a b, for 4 by 4 matrices; product may be either of them. */
static inline void qn_multiply4(qn_complex product[16], const qn_complex a[16], const qn_complex b[16]) {
    qn_complex result[16] = {0};
    for (int row = 0; row < 4; row++)
        for (int k = 0; k < 4; k++)
            for (int column = 0; column < 4; column++)
                result[4 * row + column] += a[4 * row + k] * b[4 * k + column];
    for (int i = 0; i < 16; i++)
        product[i] = result[i];
}

#endif
