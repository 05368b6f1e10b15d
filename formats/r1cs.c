/* Reads an r1cs file, and checks a witness against it. */
#include "formats/r1cs.h"

#include "formats/wtns.h"
#include "runtime/observe.h"

enum { HEADER = 1, CONSTRAINTS = 2, LABELS = 3, CUSTOM_GATE_USES = 5, TERM_BYTES = 36 };

quern_status qn_r1cs_open(struct qn_r1cs *r1cs, const char *path) {
    struct qn_cursor header, gate_uses;
    quern_r1cs_info *info = &r1cs->info;
    QN_TRY(qn_input_open(&r1cs->input, path, QN_FILE_OR_PIPE));
    QN_TRY(qn_iden3_scan(&r1cs->file, &r1cs->input, QN_R1CS));
    const uint64_t file_bytes = r1cs->input.at, labels = r1cs->file.sections[LABELS].bytes / sizeof(uint64_t);
    QN_TRY(qn_section_load(&r1cs->file, NULL, HEADER, QN_HEADER_BYTES, &header));
    QN_TRY(qn_section_load(&r1cs->file, NULL, CUSTOM_GATE_USES, sizeof(uint32_t), &gate_uses));
    QN_TRY(qn_take_field(&header, QN_FR, &r1cs->curve));
    info->is_bls12_381 = r1cs->curve != &qn_bn254;
    info->wires = qn_take_u32(&header);
    info->outputs = qn_take_u32(&header);
    info->public_inputs = qn_take_u32(&header);
    info->private_inputs = qn_take_u32(&header);
    qn_take(&header, &info->labels, sizeof info->labels);
    info->constraints = qn_take_u32(&header);
    info->has_custom_gates = qn_take_u32(&gate_uses) != 0;
    QN_REQUIRE(!header.overrun, "the header is cut short");
    QN_REQUIRE(info->wires <= (labels ? labels : file_bytes),
               "the header counts %u wires, which is more than the file holds", info->wires);
    const uint64_t publics = (uint64_t)info->outputs + info->public_inputs;
    QN_REQUIRE(publics < info->wires, "the header's %u wires are too few for its %" PRIu64 " public signals",
               info->wires, publics);
    return QUERN_OK;
}

/* Refuses bytes that are left once all the constraints that the header counts have been `read`. */
static quern_status refuse_more(const struct qn_r1cs *r1cs, const struct qn_cursor *constraints,
                                uint32_t read) {
    QN_REQUIRE(read < r1cs->info.constraints || !constraints->left,
               "the file has more constraints than the %u that its header counts", read);
    return QUERN_OK;
}

quern_status qn_r1cs_load(struct qn_r1cs *r1cs, struct qn_threads *threads) {
    QN_REQUIRE(!r1cs->info.has_custom_gates, "the circuit uses custom gates, which would not be enforced");
    QN_TRY(qn_section_load(&r1cs->file, threads, CONSTRAINTS, UINT64_MAX, &r1cs->constraints));
    return refuse_more(r1cs, &r1cs->constraints, 0);
}

quern_status qn_r1cs_take_count(struct qn_cursor *constraints, uint32_t *count) {
    *count = qn_take_u32(constraints);
    QN_REQUIRE(!constraints->overrun && *count <= constraints->left / TERM_BYTES,
               "it goes past the end of its section");
    return QUERN_OK;
}

quern_status qn_r1cs_take_term(const struct qn_r1cs *r1cs, struct qn_cursor *constraints, uint32_t *wire,
                               u256 *coefficient) {
    const uint32_t wires = r1cs->info.wires;
    *wire = qn_take_u32(constraints);
    qn_take(constraints, coefficient, sizeof *coefficient);
    QN_REQUIRE(*wire < wires, "it names wire %u, but there are only %u", *wire, wires);
    QN_REQUIRE(u256_less(*coefficient, r1cs->curve->fr->modulus()),
               "a coefficient is not below the field's prime");
    return QUERN_OK;
}

quern_status qn_r1cs_end_constraint(const struct qn_r1cs *r1cs, const struct qn_cursor *constraints,
                                    uint32_t index, quern_status status) {
    if (status != QUERN_OK)
        return qn_fail(status, "constraint %u of %u: %s", index, r1cs->info.constraints, quern_error());
    return refuse_more(r1cs, constraints, index + 1);
}

quern_status quern_r1cs_describe(const char *r1cs_path, quern_r1cs_info *info) {
    QN_REQUIRE(r1cs_path && info, "quern_r1cs_describe got a NULL argument");
    struct qn_r1cs r1cs = {0};
    const quern_status status = qn_r1cs_open(&r1cs, r1cs_path);
    if (status == QUERN_OK)
        *info = r1cs.info;
    qn_input_close(&r1cs.input);
    return qn_blame_file(status, r1cs_path);
}

/* Reads the next constraint, and says if the values satisfy it. They and the coefficients are plain integers,
 * so Montgomery's products leave each sum divided by R. */
static quern_status evaluate(struct qn_r1cs *r1cs, const u256 *values, bool *holds) {
    const struct qn_field *field = r1cs->curve->fr;
    u256 sums[3] = {0};
    for (unsigned k = 0; k < 3; k++) {
        uint32_t count, wire;
        QN_TRY(qn_r1cs_take_count(&r1cs->constraints, &count));
        while (count--) {
            u256 coefficient;
            QN_TRY(qn_r1cs_take_term(r1cs, &r1cs->constraints, &wire, &coefficient));
            sums[k] = qn_field_add(field, sums[k], field->mul(coefficient, values[wire]));
        }
    }
    *holds = u256_equal(field->mul(field->from_integer(sums[0]), field->from_integer(sums[1])), sums[2]);
    return QUERN_OK;
}

/* Finds the first constraint that the values break, or gives the count of constraints if they all hold. */
static quern_status find_failure(struct qn_r1cs *r1cs, const u256 *values, uint32_t *index) {
    QN_TRY(qn_r1cs_load(r1cs, NULL));
    for (*index = 0; *index < r1cs->info.constraints; ++*index) {
        bool holds = false;
        QN_TRY(qn_r1cs_end_constraint(r1cs, &r1cs->constraints, *index, evaluate(r1cs, values, &holds)));
        if (!holds)
            break;
    }
    return QUERN_OK;
}

static quern_status check(struct qn_r1cs *r1cs, const char *r1cs_path, struct qn_input *wtns,
                          const char *wtns_path, uint32_t *constraint) {
    struct qn_wtns witness;
    const void *values = NULL;
    uint32_t index = 0;
    QN_TRY(qn_blame_file(qn_r1cs_open(r1cs, r1cs_path), r1cs_path));
    QN_TRY(qn_blame_file(qn_wtns_open(&witness, wtns, (quern_input){.path = wtns_path}, r1cs->curve,
                                      r1cs->info.wires, "the circuit"),
                         wtns_path));
    QN_TRY(qn_blame_file(qn_wtns_load(&witness, &values), wtns_path));
    /* With 0 in its place, a witness of zeros would satisfy any circuit. */
    QN_REQUIRE(u256_equal(qn_integer_at(values, 0), u256_small(1)), "%s: the witness does not start with 1",
               wtns_path);
    QN_TRY(qn_blame_file(find_failure(r1cs, values, &index), r1cs_path));
    if (index == r1cs->info.constraints)
        return QUERN_OK;
    if (constraint)
        *constraint = index;
    return qn_fail(QUERN_REJECTED, "%s: the witness does not satisfy constraint %u", wtns_path, index);
}

quern_status quern_r1cs_check(const char *r1cs_path, const char *wtns_path, uint32_t *constraint) {
    QN_OBSERVE(NULL);
    QN_REQUIRE(r1cs_path && wtns_path, "quern_r1cs_check got a NULL argument");
    struct qn_r1cs r1cs = {0};
    struct qn_input wtns = {0};
    const quern_status status = check(&r1cs, r1cs_path, &wtns, wtns_path, constraint);
    qn_input_close(&wtns);
    qn_input_close(&r1cs.input);
    return status;
}
