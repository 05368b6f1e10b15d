/* ZKsync's JSON: what serde makes of the fflonk crate's key and proof. `n` is the domain's size less one. */
#include "quern/bn254/pairing.h"
#include "support/bits.h"
#include "workloads/fflonk/files/json.h"
#include "workloads/fflonk/protocol.h"

#define DIALECT QUERN_FFLONK_ZKSYNC

/* Reads an element of the field with this prime, as an integer. */
static quern_status read_limbs(const json_t *value, const char *name, const uint64_t prime[4],
                               uint64_t integer[4]) {
    QN_TRY(qn_json_list(value, name, 4));
    for (size_t i = 0; i < 4; i++)
        QN_TRY(qn_json_integer(json_array_get(value, i), name, &integer[i], 1));
    return qn_is_below(integer, prime) ? QUERN_OK : qn_json_reject_large(name);
}

static quern_status read_fr(const json_t *value, const char *name, quern_fr *x) {
    uint64_t integer[4];
    QN_TRY(read_limbs(value, name, qn_fr_modulus, integer));
    return quern_fr_from_integer(x, integer);
}

static quern_status read_fq(const json_t *object, const char *member, const char *name, quern_fq *x) {
    uint64_t integer[4];
    QN_TRY(read_limbs(json_object_get(object, member), name, qn_fq_modulus, integer));
    return qn_fq_from_integer(x, integer);
}

/* The point at infinity is written as (0, 1) and a flag. This gives the flag, and puts those in its place. */
static bool spell_infinity(quern_g1 *point) {
    const bool at_infinity = memcmp(point, &(quern_g1){0}, sizeof *point) == 0;
    if (at_infinity)
        point->y = qn_fq_of(1);
    return at_infinity;
}

static quern_status read_g1(const json_t *object, const char *name, quern_g1 *point) {
    const json_t *flag = json_object_get(object, "infinity");
    QN_REQUIRE(json_is_boolean(flag), "%s is not a point with x, y and infinity", name);
    QN_TRY(read_fq(object, "x", name, &point->x));
    QN_TRY(read_fq(object, "y", name, &point->y));
    if (json_is_true(flag) && memcmp(point, &(quern_g1){.y = qn_fq_of(1)}, sizeof *point) == 0)
        *point = (quern_g1){0};
    else if (json_is_true(flag) || spell_infinity(point) || !quern_g1_is_valid(*point))
        return qn_fail(QUERN_REJECTED, "%s is not on the curve", name);
    return QUERN_OK;
}

static quern_status read_g2(const json_t *object, const char *name, quern_g2 *point) {
    QN_REQUIRE(json_is_false(json_object_get(object, "infinity")), "%s is not a finite point", name);
    for (unsigned part = 0; part < 2; part++) {
        QN_TRY(read_fq(json_object_get(object, "x"), part ? "c1" : "c0", name, &point->x[part]));
        QN_TRY(read_fq(json_object_get(object, "y"), part ? "c1" : "c0", name, &point->y[part]));
    }
    return QUERN_OK;
}

static quern_status check_count(const json_t *root, const char *name, uint32_t expected) {
    uint32_t count;
    QN_TRY(qn_json_count(root, name, &count));
    QN_REQUIRE(count == expected, "%s is %u, not %u: fflonk has three wires, and no lookups", name, count,
               expected);
    return QUERN_OK;
}

/* ZKsync's name for the second and third wires' cosets. */
static void non_residues(quern_fr values[2]) {
    values[0] = quern_fr_of(qn_dialects[DIALECT].cosets[1]);
    values[1] = quern_fr_of(qn_dialects[DIALECT].cosets[2]);
}

static quern_status read_vkey(const json_t *root, quern_fflonk_vkey *vkey) {
    uint32_t n;
    QN_TRY(qn_json_count(root, "n", &n));
    QN_REQUIRE(qn_popcount(n + (uint64_t)1) == 1, "n is %u, which is not one less than a power of two", n);
    vkey->log_size = qn_popcount(n);
    QN_TRY(qn_json_count(root, "num_inputs", &vkey->publics));
    QN_TRY(check_count(root, "num_state_polys", 3));
    QN_TRY(check_count(root, "num_witness_polys", 0));
    QN_TRY(check_count(root, "total_lookup_entries_length", 0));

    quern_fr given[2], expected[2];
    non_residues(expected);
    QN_TRY(qn_json_frs(DIALECT, json_object_get(root, "non_residues"), "non_residues", given, 2));
    QN_REQUIRE(memcmp(given, expected, sizeof given) == 0, "non_residues are not ZKsync's");

    const json_t *points = json_object_get(root, "g2_elements");
    const quern_g2 generator = quern_g2_generator();
    quern_g2 first;
    QN_TRY(qn_json_list(points, "g2_elements", 2));
    QN_TRY(read_g2(json_array_get(points, 0), "g2_elements[0]", &first));
    QN_REQUIRE(memcmp(&first, &generator, sizeof first) == 0, "g2_elements[0] is not BN254's generator");
    QN_TRY(read_g2(json_array_get(points, 1), "g2_elements[1]", &vkey->tau_g2));
    return read_g1(json_object_get(root, "c0"), "c0", &vkey->c0);
}

static quern_status read_proof(const json_t *root, const quern_fflonk_vkey *vkey, quern_fr *publics,
                               quern_fflonk_proof *proof) {
    uint32_t n;
    QN_TRY(qn_json_count(root, "n", &n));
    if (n && n != qn_low_bits(vkey->log_size)) /* fflonk-cuda leaves it 0 */
        return qn_fail(QUERN_REJECTED, "n is %u, but the key's is %" PRIu64, n, qn_low_bits(vkey->log_size));
    const json_t *marker = json_object_get(root, "_c"), *points = json_object_get(root, "commitments");
    QN_REQUIRE(!marker || json_is_null(marker), "_c is not null");
    QN_TRY(qn_json_list(points, "commitments", 4));
    QN_TRY(read_g1(json_array_get(points, 0), "commitments[0]", &proof->c1));
    QN_TRY(read_g1(json_array_get(points, 1), "commitments[1]", &proof->c2));
    QN_TRY(read_g1(json_array_get(points, 2), "commitments[2]", &proof->w));
    QN_TRY(read_g1(json_array_get(points, 3), "commitments[3]", &proof->w_prime));
    quern_fr values[QUERN_FFLONK_EVALUATIONS];
    QN_TRY(
        qn_json_frs(DIALECT, json_object_get(root, "evaluations"), "evaluations", values, QN_COUNT(values)));
    for (unsigned place = 0; place < QN_COUNT(values); place++)
        proof->evaluations[qn_evaluation_at(DIALECT, place)] = values[place];
    QN_TRY(qn_json_frs(DIALECT, json_object_get(root, "lagrange_basis_inverses"), "lagrange_basis_inverses",
                       proof->hints, QUERN_FFLONK_MAX_HINTS));
    return qn_json_publics(json_object_get(root, "inputs"), vkey, publics);
}

static json_t *of_limbs(const uint64_t *integer, unsigned count) {
    json_t *limbs = json_array();
    for (unsigned i = 0; i < count; i++)
        limbs = qn_json_append(limbs, qn_json_of_integer(&integer[i], 1));
    return limbs;
}

static json_t *of_fq(quern_fq x) {
    qn_fq_to_integer(x.limbs, x);
    return of_limbs(x.limbs, QN_COUNT(x.limbs));
}

static json_t *of_g1(quern_g1 point) {
    const bool at_infinity = spell_infinity(&point);
    return json_pack("{so so sb}", "x", of_fq(point.x), "y", of_fq(point.y), "infinity", at_infinity);
}

static json_t *of_g2(quern_g2 point) {
    return json_pack("{s{so so} s{so so} sb}", "x", "c0", of_fq(point.x[0]), "c1", of_fq(point.x[1]), "y",
                     "c0", of_fq(point.y[0]), "c1", of_fq(point.y[1]), "infinity", false);
}

static json_t *write_vkey(const quern_fflonk_vkey *vkey) {
    quern_fr cosets[2];
    non_residues(cosets);
    return json_pack("{si so si si si si so s[oo]}", "n", (int)qn_low_bits(vkey->log_size), "c0",
                     of_g1(vkey->c0), "num_inputs", (int)vkey->publics, "num_state_polys", 3,
                     "num_witness_polys", 0, "total_lookup_entries_length", 0, "non_residues",
                     qn_json_of_frs(DIALECT, cosets, 2), "g2_elements", of_g2(quern_g2_generator()),
                     of_g2(vkey->tau_g2));
}

static json_t *write_proof(const quern_fflonk_vkey *vkey, const quern_fr *publics,
                           const quern_fflonk_proof *proof) {
    quern_fr values[QUERN_FFLONK_EVALUATIONS];
    for (unsigned place = 0; place < QN_COUNT(values); place++)
        values[place] = proof->evaluations[qn_evaluation_at(DIALECT, place)];
    return json_pack("{si so s[oooo] so so sn}", "n", (int)qn_low_bits(vkey->log_size), "inputs",
                     qn_json_of_frs(DIALECT, publics, vkey->publics), "commitments", of_g1(proof->c1),
                     of_g1(proof->c2), of_g1(proof->w), of_g1(proof->w_prime), "evaluations",
                     qn_json_of_frs(DIALECT, values, QN_COUNT(values)), "lagrange_basis_inverses",
                     qn_json_of_frs(DIALECT, proof->hints, QUERN_FFLONK_MAX_HINTS), "_c");
}

const struct qn_json_format qn_json_zksync = {
    .vkey_kind = QN_ZKSYNC_VKEY,
    .proof_kind = QN_ZKSYNC_PROOF,
    .read_fr = read_fr,
    .write_integer = of_limbs,
    .read_vkey = read_vkey,
    .read_proof = read_proof,
    .write_vkey = write_vkey,
    .write_proof = write_proof,
};
