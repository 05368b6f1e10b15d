/* Tests the kernels on rows, so that a proof that does not verify can be blamed on its witness or its key. */
#include "workloads/groth16/rows.h"

#include <string.h>

/* Term i has the coefficient i + 1 and the variable i % 2. Row 1 of A has all but the last, which is in B. */
enum { TERMS = 2 * GROTH16_TERM_RUN + 3, ROWS = 2, X = 1000003, Y = 999331 };

struct memory {
    u256 vectors[3 * ROWS], h[ROWS], witness[2];
    groth16_term terms[TERMS];
};

#define SLICE(member)                                                                                        \
    (quern_slice) {                                                                                          \
        buffer, offsetof(struct memory, member), sizeof memory.member                                        \
    }

static quern_status try_rows(const struct qn_groth16_rows *rows, quern_buffer *buffer) {
    const struct qn_field *field = rows->curve->fr;
    struct memory memory = {.witness = {u256_small(X), u256_small(Y)}};
    uint64_t sums[2] = {0, 0};
    for (u32 i = 0; i < TERMS; i++) {
        const u256 coefficient = field->from_integer(qn_field_of(field, i + 1));
        memory.terms[i] = (groth16_term){.matrix = i + 1 == TERMS, .row = 1, .variable = i % 2};
        memcpy(memory.terms[i].coefficient, &coefficient, sizeof coefficient);
        sums[memory.terms[i].matrix] += (uint64_t)(i + 1) * (i % 2 ? Y : X);
    }
    bool has_faults;
    u256 c, h;
    QN_TRY(quern_buffer_write(buffer, 0, &memory, sizeof memory, NULL));
    QN_TRY(qn_rows_inspect(rows, SLICE(terms), 1, 2, &has_faults));
    QN_TRY(qn_rows_add_terms(rows, SLICE(vectors), SLICE(terms), SLICE(witness), false));
    QN_TRY(qn_rows_subtract(rows, SLICE(h), SLICE(vectors), true)); /* c is still zeros */
    QN_TRY(qn_rows_multiply(rows, SLICE(vectors)));
    QN_TRY(quern_buffer_read(buffer, offsetof(struct memory, vectors[2 * ROWS + 1]), &c, sizeof c, NULL));
    QN_TRY(quern_buffer_read(buffer, offsetof(struct memory, h[1]), &h, sizeof h, NULL));
    const u256 product = u256_small(sums[0] * sums[1]);
    if (has_faults || !u256_equal(h, product) || !u256_equal(c, field->from_integer(product)))
        return qn_fail(QUERN_MISMATCH, "Groth16's rows over %s came out wrong", rows->curve->name);
    return QUERN_OK;
}

quern_status qn_groth16_known_answers(const struct qn_groth16_rows *rows, quern_context *context) {
    quern_buffer *buffer;
    QN_TRY(quern_buffer_create(context, sizeof(struct memory), &buffer));
    const quern_status status = try_rows(rows, buffer);
    quern_buffer_destroy(buffer);
    return status;
}
