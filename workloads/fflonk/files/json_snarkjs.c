/* snarkjs's JSON. A point is [x, y, z], where z is 1, or 0 at infinity; in G2 each is [real, imaginary].
 * snarkjs also reads [x, y], in which infinity is [0, 0]. */
#include "support/bits.h"
#include "workloads/fflonk/files/json.h"
#include "workloads/fflonk/files/zkey.h"
#include "workloads/fflonk/protocol.h"

#define DIALECT QUERN_FFLONK_SNARKJS

static const char *const evaluation_names[QUERN_FFLONK_EVALUATIONS] = {
    "ql", "qr", "qm", "qo", "qc", "s1", "s2", "s3", "a", "b", "c", "z", "zw", "t1w", "t2w"};
static const char *const constant_names[QN_ZKEY_CONSTANTS] = {"k1", "k2", "w3", "w4", "w8", "wr"};

static quern_status read_fr(const json_t *object, const char *name, quern_fr *x) {
    return qn_json_fr(DIALECT, json_object_get(object, name), name, x);
}

static quern_status read_fqs(const json_t *list, const char *name, quern_fq *xs, size_t count) {
    QN_TRY(qn_json_list(list, name, count));
    for (size_t i = 0; i < count; i++)
        QN_TRY(qn_json_fq(DIALECT, json_array_get(list, i), name, &xs[i]));
    return QUERN_OK;
}

static bool is_number(quern_fq x, uint64_t number) {
    const quern_fq other = qn_fq_of(number);
    return memcmp(&x, &other, sizeof x) == 0;
}

static quern_status read_g1(const json_t *object, const char *name, quern_g1 *point) {
    const json_t *list = json_object_get(object, name);
    const bool has_z = json_array_size(list) != 2;
    quern_fq xyz[3] = {[2] = qn_fq_of(1)};
    QN_TRY(read_fqs(list, name, xyz, has_z ? 3 : 2));
    if (!is_number(xyz[2], 0) && !is_number(xyz[2], 1))
        return qn_fail(QUERN_REJECTED, "%s is not canonical: its third number is not 1", name);
    *point = (quern_g1){xyz[0], xyz[1]};
    if (!has_z && is_number(xyz[0], 0) && is_number(xyz[1], 0))
        return QUERN_OK;
    return qn_json_settle_g1(point, is_number(xyz[2], 0), name);
}

static quern_status read_g2(const json_t *object, const char *name, quern_g2 *point) {
    const json_t *list = json_object_get(object, name);
    const bool has_z = json_array_size(list) != 2;
    quern_fq z[2] = {qn_fq_of(1)};
    QN_TRY(qn_json_list(list, name, has_z ? 3 : 2));
    QN_TRY(read_fqs(json_array_get(list, 0), name, point->x, 2));
    QN_TRY(read_fqs(json_array_get(list, 1), name, point->y, 2));
    if (has_z)
        QN_TRY(read_fqs(json_array_get(list, 2), name, z, 2));
    QN_REQUIRE(is_number(z[0], 1) && is_number(z[1], 0), "%s is not canonical: its third number is not 1",
               name);
    return QUERN_OK;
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
    QN_TRY(read_g2(root, "X_2", &vkey->tau_g2));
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

static json_t *of_fq(quern_fq x) {
    return qn_json_of_fq(DIALECT, x);
}

static json_t *of_g1(quern_g1 point) {
    const bool at_infinity = qn_json_spell_g1(&point);
    return json_pack("[oos]", of_fq(point.x), of_fq(point.y), at_infinity ? "0" : "1");
}

static json_t *write_vkey(const quern_fflonk_vkey *vkey) {
    const quern_g2 *tau = &vkey->tau_g2;
    quern_fr c[QN_ZKEY_CONSTANTS];
    qn_zkey_constants(vkey->log_size, c);
    json_t *point = json_pack("[[oo] [oo] [ss]]", of_fq(tau->x[0]), of_fq(tau->x[1]), of_fq(tau->y[0]),
                              of_fq(tau->y[1]), "1", "0");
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
    .vkey_name = "a snarkjs verification key",
    .proof_name = "a snarkjs proof",
    .vkey_mark = "nPublic",
    .proof_mark = "polynomials",
    .read_vkey = read_vkey,
    .read_proof = read_proof,
    .write_vkey = write_vkey,
    .write_proof = write_proof,
};
