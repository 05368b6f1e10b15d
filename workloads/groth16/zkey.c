/* Reads snarkjs's proving key and witness. docs/groth16.md has the layout. */
#include "workloads/groth16/zkey.h"

#include "formats/wtns.h"
#include "kernels/groth16/args.h"

#include <stdlib.h>

enum { HEADER = 2, IC = 3, TERMS = 4 };
static const unsigned sections_of_bases[QN_BASES] = {
    [QN_A] = 5, [QN_B1] = 6, [QN_B2] = 7, [QN_C] = 8, [QN_H] = 9};

struct counts {
    uint32_t variables, publics, rows;
};

/* The quotient is evaluated at roots of unity of twice the domain's order. */
static quern_status check_counts(struct counts counts, const struct qn_pairing_curve *curve) {
    const unsigned most = (unsigned)qn_min(curve->fr->two_adicity - 1, GROTH16_MAX_LOG_SIZE);
    QN_REQUIRE(qn_popcount(counts.rows) == 1, "the domain's size, %u, is not a power of two", counts.rows);
    QN_REQUIRE(qn_log2(counts.rows) <= most, "the key's domain has 2^%u rows, and on %s we prove up to 2^%u",
               qn_log2(counts.rows), curve->name, most);
    QN_REQUIRE(counts.publics < counts.variables && counts.publics < counts.rows,
               "the key's %u variables or %u rows are too few for its %u public signals", counts.variables,
               counts.rows, counts.publics);
    return QUERN_OK;
}

static quern_status read_vkey(const struct qn_iden3 *file, quern_groth16_zkey *zkey) {
    const struct qn_pairing_curve *curve = NULL;
    struct qn_cursor header;
    struct counts counts;
    const void *ic;
    QN_TRY(qn_section_load(file, NULL, HEADER, QN_HEADER_BYTES, &header));
    QN_TRY(qn_take_field(&header, QN_FQ, &curve));
    QN_TRY(qn_take_field(&header, QN_FR, &curve));
    const size_t g1 = curve->g1->affine_bytes, g2 = curve->g2->affine_bytes;
    qn_take(&header, &counts, sizeof counts);
    QN_REQUIRE(!header.overrun && header.left >= 3 * (g1 + g2), "the header is cut short");
    QN_TRY(check_counts(counts, curve));
    QN_TRY(qn_section_lend(file, IC, counts.publics + (uint64_t)1, g1, &ic));
    QN_TRY(qn_groth16_vkey_create(curve, counts.publics, &zkey->vkey));
    quern_groth16_vkey *vkey = zkey->vkey;
    vkey->info.variables = counts.variables;
    vkey->info.log_size = qn_log2(counts.rows);
    qn_take(&header, &vkey->alpha, g1);
    qn_take(&header, &zkey->beta_in_g1, g1);
    qn_take(&header, &vkey->beta, g2);
    qn_take(&header, &vkey->gamma, g2);
    qn_take(&header, &zkey->delta_in_g1, g1);
    qn_take(&header, &vkey->delta, g2);
    QN_REQUIRE(curve->g1->is_in_group(&zkey->beta_in_g1) && curve->g1->is_in_group(&zkey->delta_in_g1),
               "the key's beta or delta in G1 is off the curve or outside the subgroup");
    return qn_lent_copy(NULL, vkey->ic, ic, qn_ic_bytes(vkey));
}

/* Their section starts with their count. */
static quern_status lend_terms(const struct qn_iden3 *file, quern_groth16_zkey *zkey) {
    struct qn_cursor start;
    const void *section;
    QN_TRY(qn_section_load(file, NULL, TERMS, sizeof(uint32_t), &start));
    zkey->term_count = qn_take_u32(&start);
    QN_TRY(qn_section_lend(file, TERMS, sizeof(uint32_t) + zkey->term_count * sizeof(groth16_term), 1,
                           &section));
    zkey->terms = (const char *)section + sizeof(uint32_t);
    return QUERN_OK;
}

static quern_status read_zkey(quern_input input, quern_groth16_zkey *zkey) {
    struct qn_iden3 file;
    QN_TRY(qn_input_open_given(&zkey->input, input, QN_REGULAR_FILE));
    QN_TRY(qn_iden3_scan(&file, &zkey->input, QN_ZKEY));
    QN_TRY(qn_zkey_expect(&file, QN_ZKEY_GROTH16, "make one with 'snarkjs groth16 setup'"));
    QN_TRY(read_vkey(&file, zkey));
    QN_TRY(lend_terms(&file, zkey));
    for (enum qn_bases k = 0; k < QN_BASES; k++)
        QN_TRY(qn_section_lend(&file, sections_of_bases[k],
                               qn_scalar_count(zkey->vkey, k) - qn_missing_bases(zkey->vkey, k),
                               qn_group_of(zkey->vkey, k)->affine_bytes, &zkey->bases[k]));
    return qn_groth16_vkey_check(zkey->vkey);
}

quern_status quern_groth16_zkey_open(quern_input input, quern_groth16_zkey **zkey) {
    QN_OBSERVE(NULL);
    if (zkey)
        *zkey = NULL;
    QN_REQUIRE(qn_is_given(input) && zkey, "quern_groth16_zkey_open got a NULL argument");
    quern_groth16_zkey *made = calloc(1, sizeof *made);
    QN_ALLOCATED(made);
    QN_TRY_OR(qn_blame_file(read_zkey(input, made), qn_input_name(input, "the zkey")),
              quern_groth16_zkey_close(made));
    *zkey = made;
    return QUERN_OK;
}

void quern_groth16_zkey_close(quern_groth16_zkey *zkey) {
    if (!zkey)
        return;
    qn_input_close(&zkey->input);
    quern_groth16_vkey_destroy(zkey->vkey);
    free(zkey);
}

const quern_groth16_vkey *quern_groth16_zkey_vkey(const quern_groth16_zkey *zkey) {
    return zkey ? zkey->vkey : NULL;
}

struct quern_groth16_wtns {
    struct qn_input input;
};

static quern_status read_wtns(quern_input input, const quern_groth16_vkey *vkey,
                              quern_groth16_witness *witness, quern_groth16_wtns *opened) {
    struct qn_wtns wtns;
    quern_status status =
        qn_wtns_open(&wtns, &opened->input, input, vkey->curve, vkey->info.variables, "the key");
    if (status == QUERN_OK)
        status = qn_wtns_lend(&wtns, &witness->values);
    witness->count = status == QUERN_OK || wtns.count != vkey->info.variables ? wtns.count : 0;
    return status;
}

quern_status quern_groth16_wtns_open(quern_input input, const quern_groth16_vkey *vkey,
                                     quern_groth16_witness *witness, quern_groth16_wtns **wtns) {
    QN_OBSERVE(NULL);
    if (wtns)
        *wtns = NULL;
    if (witness)
        *witness = (quern_groth16_witness){.are_integers = true};
    QN_REQUIRE(qn_is_given(input) && vkey && witness && wtns, "quern_groth16_wtns_open got a NULL argument");
    QN_REQUIRE(vkey->info.variables,
               "a witness is opened with the verification key of a zkey, not one from JSON");
    quern_groth16_wtns *made = calloc(1, sizeof *made);
    QN_ALLOCATED(made);
    QN_TRY_OR(qn_blame_file(read_wtns(input, vkey, witness, made), qn_input_name(input, "the witness")),
              quern_groth16_wtns_close(made));
    *wtns = made;
    return QUERN_OK;
}

void quern_groth16_wtns_close(quern_groth16_wtns *wtns) {
    if (wtns)
        qn_input_close(&wtns->input);
    free(wtns);
}
