/* snarkjs's JSON, whose numbers and points are those of formats/json_points.h. */
#include "algebra/bn254/scalar.h"
#include "support/bits.h"
#include "workloads/fflonk/files/json.h"
#include "workloads/fflonk/files/zkey.h"
#include "workloads/fflonk/protocol.h"

#define DIALECT QUERN_FFLONK_SNARKJS

static const char *const evaluation_names[QUERN_FFLONK_EVALUATIONS] = {
    "ql", "qr", "qm", "qo", "qc", "s1", "s2", "s3", "a", "b", "c", "z", "zw", "t1w", "t2w"};
static const char *const constant_names[QN_ZKEY_CONSTANTS] = {"k1", "k2", "w3", "w4", "w8", "wr"};

static quern_status read_scalar(const json_t *value, const char *name, quern_fr *x) {
    u256 integer;
    QN_TRY(qn_json_scalar(qn_bn254.fr, value, name, &integer));
    *x = fr_to_api(fr_from_integer(integer));
    return QUERN_OK;
}

static quern_status read_fr(const json_t *object, const char *name, quern_fr *x) {
    return read_scalar(json_object_get(object, name), name, x);
}

static quern_status read_g1(const json_t *object, const char *name, quern_g1 *point) {
    return qn_json_point(&qn_bn254, qn_bn254.g1, json_object_get(object, name), name, point);
}

static quern_status check_constant(const json_t *root, const char *name, quern_fr expected) {
    quern_fr given;
    QN_TRY(read_fr(root, name, &given));
    QN_REQUIRE(qn_fr_equal(given, expected), "%s is not what snarkjs has for this power", name);
    return QUERN_OK;
}

static quern_status read_vkey(const json_t *root, quern_fflonk_vkey *vkey) {
    QN_TRY(qn_json_count(root, "nPublic", &vkey->publics));
    QN_TRY(qn_json_count(root, "power", &vkey->log_size));
    QN_TRY(qn_dialect_check(DIALECT, vkey->log_size));
    quern_fr constants[QN_ZKEY_CONSTANTS];
    qn_zkey_constants(vkey->log_size, constants);
    for (size_t i = 0; i < QN_ZKEY_CONSTANTS; i++)
        QN_TRY(check_constant(root, constant_names[i], constants[i]));
    QN_TRY(check_constant(root, "w", quern_fr_pow(constants[5], 3)));
    QN_TRY(qn_json_point(&qn_bn254, qn_bn254.g2, json_object_get(root, "X_2"), "X_2", &vkey->tau_g2));
    return read_g1(root, "C0", &vkey->c0);
}

static quern_status read_proof(const json_t *root, const quern_fflonk_vkey *vkey, quern_fr *publics,
                               quern_fflonk_proof *proof) {
    (void)vkey, (void)publics;
    const json_t *points = json_object_get(root, "polynomials"),
                 *values = json_object_get(root, "evaluations");
    QN_TRY(read_g1(points, "C1", &proof->c1));
    QN_TRY(read_g1(points, "C2", &proof->c2));
    QN_TRY(read_g1(points, "W1", &proof->w));
    QN_TRY(read_g1(points, "W2", &proof->w_prime));
    for (unsigned place = 0; place < QUERN_FFLONK_EVALUATIONS; place++)
        QN_TRY(
            read_fr(values, evaluation_names[place], &proof->evaluations[qn_evaluation_at(DIALECT, place)]));
    return read_fr(values, "inv", &proof->hints[0]);
}

static json_t *of_fr(quern_fr x) {
    return qn_json_of_fr(DIALECT, x);
}

static json_t *of_g1(quern_g1 point) {
    return qn_json_of_point(&qn_bn254, qn_bn254.g1, &point);
}

static json_t *write_vkey(const quern_fflonk_vkey *vkey) {
    quern_fr c[QN_ZKEY_CONSTANTS];
    qn_zkey_constants(vkey->log_size, c);
    json_t *point = qn_json_of_point(&qn_bn254, qn_bn254.g2, &vkey->tau_g2);
    return json_pack("{ss ss si si so so so so so so so so so}", "protocol", "fflonk", "curve", "bn128",
                     "nPublic", (int)vkey->publics, "power", (int)vkey->log_size, "k1", of_fr(c[0]), "k2",
                     of_fr(c[1]), "w", of_fr(quern_fr_pow(c[5], 3)), "w3", of_fr(c[2]), "w4", of_fr(c[3]),
                     "w8", of_fr(c[4]), "wr", of_fr(c[5]), "X_2", point, "C0", of_g1(vkey->c0));
}

static json_t *of_evaluations(const quern_fflonk_proof *proof) {
    json_t *values = json_object();
    int failed = 0;
    for (unsigned place = 0; place < QUERN_FFLONK_EVALUATIONS; place++)
        failed |= json_object_set_new(values, evaluation_names[place],
                                      of_fr(proof->evaluations[qn_evaluation_at(DIALECT, place)]));
    if (!failed && json_object_set_new(values, "inv", of_fr(proof->hints[0])) == 0)
        return values;
    json_decref(values);
    return NULL;
}

static json_t *write_proof(const quern_fflonk_vkey *vkey, const quern_fr *publics,
                           const quern_fflonk_proof *proof) {
    (void)vkey, (void)publics;
    return json_pack("{s{so so so so} so ss ss}", "polynomials", "C1", of_g1(proof->c1), "C2",
                     of_g1(proof->c2), "W1", of_g1(proof->w), "W2", of_g1(proof->w_prime), "evaluations",
                     of_evaluations(proof), "protocol", "fflonk", "curve", "bn128");
}

const struct qn_json_format qn_json_snarkjs = {
    .vkey_kind = QN_FFLONK_VKEY,
    .proof_kind = QN_FFLONK_PROOF,
    .read_fr = read_scalar,
    .write_integer = qn_json_of_integer,
    .read_vkey = read_vkey,
    .read_proof = read_proof,
    .write_vkey = write_vkey,
    .write_proof = write_proof,
};
