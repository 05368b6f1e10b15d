/* Turns each constraint A * B = C, where A, B and C are sums of wires, into the rows that snarkjs makes of
 * it. A row has room for three terms, or for one product, so longer sums are shortened with additions. The
 * constraints are read twice: once to count the rows, and once to store them. */
#include "workloads/fflonk/files/r1cs_rows.h"

#include "algebra/bn254/scalar.h"
#include "formats/r1cs.h"
#include "runtime/context.h"
#include "support/bits.h"
#include "support/host.h"
#include "support/list.h"
#include "workloads/fflonk/dialect.h"

#include <stdlib.h>

enum { CONSTRAINTS_PER_REPORT = 1 << 16 };

struct term {
    uint32_t variable;
    quern_fr factor;
};

/* A tidy sum has its terms in the order of their variables, each once, and none with the factor 0. */
struct sum {
    quern_fr constant;
    QN_LIST(struct term) terms;
};

struct row {
    uint32_t variables[3];
    quern_fr selectors[5];
};

struct builder {
    quern_context *context;
    struct qn_r1cs r1cs;
    uint32_t wires, publics;
    uint64_t rows, additions;
    struct sum sums[3];
    quern_fr one;
    /* NULL while counting */
    quern_fr *selectors[5];
    quern_fflonk_addition *addition_list;
    uint32_t *variables[3];
};

/* Counts a row, and on the second pass stores it. */
static void add_row(struct builder *b, struct row row) {
    if (b->addition_list) {
        for (unsigned k = 0; k < 3; k++)
            b->variables[k][b->rows] = row.variables[k];
        for (unsigned k = 0; k < 5; k++)
            b->selectors[k][b->rows] = row.selectors[k];
    }
    b->rows++;
}

/* Makes a new variable of x + y, with its addition and its row. */
static struct term add_terms(struct builder *b, struct term x, struct term y) {
    const struct term total = {(uint32_t)(b->wires + b->additions), b->one};
    if (b->addition_list)
        b->addition_list[b->additions] =
            (quern_fflonk_addition){{x.variable, y.variable}, {x.factor, y.factor}};
    b->additions++;
    add_row(b, (struct row){{x.variable, y.variable, total.variable},
                            {qn_fr_neg(x.factor), qn_fr_neg(y.factor), b->one}});
    return total;
}

/* Adds terms up until at most `room` are left, and gives those in `kept`. The terms are a queue, in a ring:
 * the first two leave, and their total joins the end. */
static void shorten(struct builder *b, struct sum *sum, struct term *kept, size_t room) {
    const size_t ring = sum->terms.count;
    size_t first = 0, count = sum->terms.count;
    for (; count > room; first += 2, count--)
        sum->terms.at[(first + count) % ring] =
            add_terms(b, sum->terms.at[first % ring], sum->terms.at[(first + 1) % ring]);
    for (size_t i = 0; i < room; i++)
        kept[i] = i < count ? sum->terms.at[(first + i) % ring] : (struct term){0};
}

static int by_variable(const void *a, const void *b) {
    const uint32_t x = ((const struct term *)a)->variable, y = ((const struct term *)b)->variable;
    return (x > y) - (x < y);
}

/* Makes a sum tidy, and moves wire 0 into the constant. Returns whether any variable came twice. */
static bool tidy(struct sum *sum) {
    if (sum->terms.count > 1)
        qsort(sum->terms.at, sum->terms.count, sizeof *sum->terms.at, by_variable);
    bool repeats = false;
    size_t kept = 0;
    for (size_t i = 0; i < sum->terms.count;) {
        struct term term = sum->terms.at[i++];
        for (; i < sum->terms.count && sum->terms.at[i].variable == term.variable; i++, repeats = true)
            term.factor = quern_fr_add(term.factor, sum->terms.at[i].factor);
        if (term.variable == 0)
            sum->constant = quern_fr_add(sum->constant, term.factor);
        else if (!qn_fr_is_zero(term.factor))
            sum->terms.at[kept++] = term;
    }
    sum->terms.count = kept;
    return repeats;
}

static quern_status read_sum(struct builder *b, struct qn_cursor *body, struct sum *sum) {
    uint32_t count;
    QN_TRY(qn_r1cs_take_count(body, &count));
    sum->terms.count = 0;
    QN_TRY(QN_RESERVE(sum->terms, count));
    for (uint32_t i = 0; i < count; i++) {
        u256 integer;
        uint32_t wire;
        QN_TRY(qn_r1cs_take_term(&b->r1cs, body, &wire, &integer));
        sum->terms.at[sum->terms.count++] = (struct term){wire, fr_to_api(fr_from_integer(integer))};
    }
    sum->constant = (quern_fr){{0}};
    QN_REQUIRE(!tidy(sum), "a sum names a wire twice, of which snarkjs would drop one; add them up first");
    return QUERN_OK;
}

/* sum = scale * sum - other */
static quern_status scale_and_subtract(struct sum *sum, quern_fr scale, const struct sum *other) {
    QN_TRY(QN_RESERVE(sum->terms, other->terms.count));
    for (size_t i = 0; i < sum->terms.count; i++)
        sum->terms.at[i].factor = quern_fr_mul(sum->terms.at[i].factor, scale);
    for (size_t i = 0; i < other->terms.count; i++)
        sum->terms.at[sum->terms.count++] =
            (struct term){other->terms.at[i].variable, qn_fr_neg(other->terms.at[i].factor)};
    sum->constant = quern_fr_sub(quern_fr_mul(sum->constant, scale), other->constant);
    tidy(sum);
    return QUERN_OK;
}

/* Adds the rows of the constraint sum = 0. */
static void add_linear(struct builder *b, struct sum *sum) {
    struct term t[3];
    shorten(b, sum, t, 3);
    add_row(b, (struct row){{t[0].variable, t[1].variable, t[2].variable},
                            {t[0].factor, t[1].factor, t[2].factor, [QUERN_FFLONK_QC] = sum->constant}});
}

/* Adds the rows of A * B = C, where both A and B have variables. */
static void add_product(struct builder *b) {
    struct term t[3];
    for (unsigned k = 0; k < 3; k++)
        shorten(b, &b->sums[k], &t[k], 1);
    const quern_fr left = b->sums[0].constant, right = b->sums[1].constant;
    add_row(b,
            (struct row){{t[0].variable, t[1].variable, t[2].variable},
                         {[QUERN_FFLONK_QL] = quern_fr_mul(t[0].factor, right),
                          [QUERN_FFLONK_QR] = quern_fr_mul(t[1].factor, left),
                          [QUERN_FFLONK_QO] = qn_fr_neg(t[2].factor),
                          [QUERN_FFLONK_QM] = quern_fr_mul(t[0].factor, t[1].factor),
                          [QUERN_FFLONK_QC] = quern_fr_sub(quern_fr_mul(left, right), b->sums[2].constant)}});
}

static bool is_zero(const struct sum *sum) {
    return !sum->terms.count && qn_fr_is_zero(sum->constant);
}

/* Reads the next constraint, and adds its rows. */
static quern_status add_constraint(struct builder *b, struct qn_cursor *body) {
    struct sum *left = &b->sums[0], *right = &b->sums[1], *result = &b->sums[2];
    for (unsigned k = 0; k < 3; k++)
        QN_TRY(read_sum(b, body, &b->sums[k]));
    if (is_zero(left) || is_zero(right)) {
        add_linear(b, result);
    } else if (!left->terms.count || !right->terms.count) {
        struct sum *scaled = left->terms.count ? left : right, *scale = left->terms.count ? right : left;
        QN_TRY(scale_and_subtract(scaled, scale->constant, result));
        add_linear(b, scaled);
    } else {
        add_product(b);
    }
    return QUERN_OK;
}

/* One pass: a row for each public signal, and then those of the constraints. */
static quern_status add_rows(struct builder *b) {
    struct qn_cursor body = b->r1cs.constraints;
    const uint32_t constraints = b->r1cs.info.constraints;
    b->rows = b->additions = 0;
    for (uint32_t i = 0; i < b->publics; i++)
        add_row(b, (struct row){{i + 1}, {[QUERN_FFLONK_QL] = b->one}});
    for (uint32_t i = 0; i < constraints; i++) {
        if (i % CONSTRAINTS_PER_REPORT == 0)
            QN_TRY(qn_progress(b->context, "reading the constraints",
                               ((b->addition_list != NULL) + (double)i / constraints) / 2));
        QN_TRY(qn_r1cs_end_constraint(&b->r1cs, &body, i, add_constraint(b, &body)));
    }
    return QUERN_OK;
}

/* Chooses the domain for the rows that were counted, and fills in the circuit's counts. */
static quern_status describe(const struct builder *b, quern_fflonk_circuit *circuit) {
    const struct qn_dialect *dialect = &qn_dialects[QUERN_FFLONK_SNARKJS];
    const unsigned log_size =
        (unsigned)qn_max(dialect->min_log_size, qn_log2(b->rows + dialect->spare_rows - 1) + 1);
    QN_REQUIRE(log_size <= dialect->max_log_size && b->wires + b->additions <= UINT32_MAX,
               "the circuit has %" PRIu64 " rows; a zkey holds up to 2^%u", b->rows, dialect->max_log_size);
    *circuit = (quern_fflonk_circuit){.dialect = QUERN_FFLONK_SNARKJS,
                                      .log_size = log_size,
                                      .rows = (uint32_t)b->rows,
                                      .publics = b->publics,
                                      .privates = b->wires - b->publics - 1,
                                      .additions = (uint32_t)b->additions};
    return QUERN_OK;
}

/* Makes the circuit's arrays, in one block. */
static quern_status allocate(struct builder *b, quern_fflonk_circuit *circuit, void **memory) {
    const uint64_t bytes = b->rows * (5 * sizeof(quern_fr) + 3 * sizeof(uint32_t)) +
                           b->additions * sizeof(quern_fflonk_addition);
    QN_TRY(qn_host_allocate(b->context->threads, qn_max(bytes, 1), memory));
    quern_fr *selectors = *memory;
    for (unsigned k = 0; k < 5; k++)
        circuit->selectors[k] = b->selectors[k] = selectors + k * b->rows;
    circuit->addition_list = b->addition_list = (void *)(selectors + 5 * b->rows);
    uint32_t *variables = (void *)(b->addition_list + b->additions);
    for (unsigned k = 0; k < 3; k++)
        circuit->wires[k] = b->variables[k] = variables + k * b->rows;
    return QUERN_OK;
}

static quern_status build(struct builder *b, const char *path, quern_fflonk_circuit *circuit, void **memory) {
    QN_TRY(qn_r1cs_open(&b->r1cs, path));
    QN_TRY(qn_r1cs_load(&b->r1cs, b->context->threads));
    b->wires = b->r1cs.info.wires;
    b->publics = b->r1cs.info.outputs + b->r1cs.info.public_inputs;
    QN_TRY(add_rows(b));
    QN_TRY(describe(b, circuit));
    QN_TRY(allocate(b, circuit, memory));
    return add_rows(b);
}

quern_status qn_r1cs_rows(quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                          void **memory) {
    struct builder b = {.context = context, .r1cs.curve = &qn_bn254, .one = quern_fr_of(1)};
    const quern_status status = build(&b, path, circuit, memory);
    for (unsigned k = 0; k < 3; k++)
        free(b.sums[k].terms.at);
    qn_input_close(&b.r1cs.input);
    return qn_blame_file(status, path);
}
