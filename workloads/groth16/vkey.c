/* Makes and checks verification keys. */
#include "workloads/groth16/vkey.h"

#include "formats/insecure.h"

#include <stdlib.h>

quern_status qn_groth16_vkey_create(const struct qn_pairing_curve *curve, uint32_t publics,
                                    quern_groth16_vkey **vkey) {
    *vkey = calloc(1, sizeof **vkey + (publics + (size_t)1) * curve->g1->affine_bytes);
    QN_ALLOCATED(*vkey);
    (*vkey)->curve = curve;
    (*vkey)->info.curve = curve == &qn_bn254 ? QUERN_GROTH16_BN254 : QUERN_GROTH16_BLS12_381;
    (*vkey)->info.publics = publics;
    return QUERN_OK;
}

/* Points that share their x are equal or opposite. */
static bool share_x(const struct qn_curve *group, const qn_point *a, const qn_point *b) {
    return memcmp(a, b, group->affine_bytes / 2) == 0;
}

static quern_status check_point(const struct qn_curve *group, const qn_point *point, const char *name) {
    QN_REQUIRE(group->is_in_group(point), "the key's %s is off the curve or outside the subgroup", name);
    QN_REQUIRE(
        memcmp(point, &(qn_point){{0}}, group->affine_bytes) != 0,
        "the key's %s is at infinity, so anyone could forge a proof; not even --insecure-setup allows that",
        name);
    return QUERN_OK;
}

/* snarkjs starts each secret at 1, and gamma stays there. Whoever knows delta / gamma can forge proofs, and
 * with gamma = 1 so can whoever knows alpha or beta. */
static quern_status refuse_guessable(const quern_groth16_vkey *vkey) {
    const struct qn_curve *g1 = vkey->curve->g1, *g2 = vkey->curve->g2;
    qn_point one_in_g1, one_in_g2;
    g1->generator(&one_in_g1);
    g2->generator(&one_in_g2);
    QN_REQUIRE(!share_x(g2, &vkey->delta, &vkey->gamma) && !share_x(g2, &vkey->delta, &one_in_g2),
               "nobody has contributed to the key (with 'snarkjs zkey contribute')" QN_FORGEABLE);
    QN_REQUIRE(!share_x(g1, &vkey->alpha, &one_in_g1) && !share_x(g2, &vkey->beta, &one_in_g2),
               "nobody had contributed to the key's powers of tau" QN_FORGEABLE);
    return QUERN_OK;
}

quern_status qn_groth16_vkey_check(const quern_groth16_vkey *vkey) {
    const struct qn_curve *g1 = vkey->curve->g1, *g2 = vkey->curve->g2;
    QN_TRY(check_point(g1, &vkey->alpha, "alpha"));
    QN_TRY(check_point(g2, &vkey->beta, "beta"));
    QN_TRY(check_point(g2, &vkey->gamma, "gamma"));
    QN_TRY(check_point(g2, &vkey->delta, "delta"));
    for (size_t i = 0; i <= vkey->info.publics; i++)
        QN_REQUIRE(g1->is_in_group(vkey->ic + i * g1->affine_bytes),
                   "the key's IC[%zu] is off the curve or outside the subgroup", i);
    return qn_insecure_is_allowed() ? QUERN_OK : refuse_guessable(vkey);
}

const quern_groth16_info *quern_groth16_vkey_info(const quern_groth16_vkey *vkey) {
    return vkey ? &vkey->info : NULL;
}

quern_status quern_groth16_vkey_copy(const quern_groth16_vkey *vkey, quern_groth16_vkey **copy) {
    if (copy)
        *copy = NULL;
    QN_REQUIRE(vkey && copy, "quern_groth16_vkey_copy got a NULL argument");
    QN_TRY(qn_groth16_vkey_create(vkey->curve, vkey->info.publics, copy));
    memcpy(*copy, vkey, sizeof *vkey + qn_ic_bytes(vkey));
    return QUERN_OK;
}

void quern_groth16_vkey_destroy(quern_groth16_vkey *vkey) {
    free(vkey);
}
