/* Runs the kernels of kernels/groth16/rows.h. `vectors` has a, b and c, and tells the domain's size. */
#ifndef QN_GROTH16_ROWS_H
#define QN_GROTH16_ROWS_H

#include "algebra/pairing/pairing.h"

#include "kernels/groth16/args.h"

/* One curve's kernels. */
struct qn_groth16_rows {
    const struct qn_pairing_curve *curve;
    qn_test *test;
    const quern_kernel *count_faults, *sum_terms, *sum_carries, *multiply, *subtract;
};

const struct qn_groth16_rows *qn_groth16_rows_of(const struct qn_pairing_curve *curve);

/* Whether any of the terms is out of range or out of order. */
quern_status qn_rows_inspect(const struct qn_groth16_rows *rows, quern_slice terms, unsigned log_size,
                             uint32_t variables, bool *has_faults);

/* Adds faultless terms, each times its variable, to a and b. Unless `accumulates`, those are zeros. */
quern_status qn_rows_add_terms(const struct qn_groth16_rows *rows, quern_slice vectors, quern_slice terms,
                               quern_slice witness, bool accumulates);

/* The scratch memory for that. */
uint64_t qn_rows_carry_bytes(uint64_t terms);

/* c = a b */
quern_status qn_rows_multiply(const struct qn_groth16_rows *rows, quern_slice vectors);

/* h = a b - c, as plain integers. The vectors came from a witness of integers, or from one in Montgomery
 * form. */
quern_status qn_rows_subtract(const struct qn_groth16_rows *rows, quern_slice h, quern_slice vectors,
                              bool from_integers);

/* known_answers.c */
quern_status qn_groth16_known_answers(const struct qn_groth16_rows *rows, quern_context *context);

#endif
