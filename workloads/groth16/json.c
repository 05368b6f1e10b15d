/* snarkjs's JSON of verification keys, proofs and public signals. */
#include "formats/documents.h"
#include "formats/json_points.h"
#include "workloads/groth16/vkey.h"

#include <stdio.h>

static quern_status read_point(const quern_groth16_vkey *vkey, const struct qn_curve *group,
                               const json_t *object, const char *name, void *point) {
    return qn_json_point(vkey->curve, group, json_object_get(object, name), name, point);
}

/* A key that names no curve is on BN254. Like snarkjs, this does not read vk_alphabeta_12. */
static quern_status read_vkey(const json_t *root, quern_groth16_vkey **made) {
    const struct qn_pairing_curve *curve = NULL;
    const json_t *ic = json_object_get(root, "IC");
    uint32_t publics;
    QN_TRY(qn_json_curve(root, &curve));
    curve = curve ? curve : &qn_bn254;
    QN_TRY(qn_json_count(root, "nPublic", &publics));
    QN_TRY(qn_json_list(ic, "IC", publics + (size_t)1));
    QN_TRY(qn_groth16_vkey_create(curve, publics, made));
    quern_groth16_vkey *vkey = *made;
    QN_TRY(read_point(vkey, curve->g1, root, "vk_alpha_1", &vkey->alpha));
    QN_TRY(read_point(vkey, curve->g2, root, "vk_beta_2", &vkey->beta));
    QN_TRY(read_point(vkey, curve->g2, root, "vk_gamma_2", &vkey->gamma));
    QN_TRY(read_point(vkey, curve->g2, root, "vk_delta_2", &vkey->delta));
    for (size_t i = 0; i <= publics; i++) {
        char name[32];
        snprintf(name, sizeof name, "IC[%zu]", i);
        QN_TRY(qn_json_point(curve, curve->g1, json_array_get(ic, i), name,
                             vkey->ic + i * curve->g1->affine_bytes));
    }
    return qn_groth16_vkey_check(vkey);
}

quern_status quern_groth16_vkey_load(quern_input input, quern_groth16_vkey **vkey) {
    if (vkey)
        *vkey = NULL;
    QN_REQUIRE(qn_is_given(input) && vkey, "quern_groth16_vkey_load got a NULL argument");
    json_t *root;
    quern_status status = qn_document_load(input, QN_GROTH16_VKEY, &root);
    if (status == QUERN_OK)
        status = qn_blame_document(read_vkey(root, vkey), input, QN_GROTH16_VKEY);
    json_decref(root);
    if (status != QUERN_OK) {
        quern_groth16_vkey_destroy(*vkey);
        *vkey = NULL;
    }
    /* A key is not rejected as a proof is: it is bad input. */
    return status == QUERN_REJECTED ? QUERN_INVALID : status;
}

static json_t *of_g1(const quern_groth16_vkey *vkey, const void *point) {
    return qn_json_of_point(vkey->curve, vkey->curve->g1, point);
}

static json_t *of_g2(const quern_groth16_vkey *vkey, const void *point) {
    return qn_json_of_point(vkey->curve, vkey->curve->g2, point);
}

quern_status quern_groth16_vkey_json(const quern_groth16_vkey *vkey, char **text) {
    if (text)
        *text = NULL;
    QN_REQUIRE(vkey && text, "quern_groth16_vkey_json got a NULL argument");
    qn_gt alpha_beta;
    vkey->curve->pair(&alpha_beta, &vkey->alpha, &vkey->beta, 1);
    json_t *ic = json_array();
    for (size_t i = 0; i <= vkey->info.publics; i++)
        ic = qn_json_append(ic, of_g1(vkey, vkey->ic + i * vkey->curve->g1->affine_bytes));
    json_t *root = json_pack("{ss ss sI so so so so so so}", "protocol", "groth16", "curve",
                             vkey->curve->snarkjs_name, "nPublic", (json_int_t)vkey->info.publics,
                             "vk_alpha_1", of_g1(vkey, &vkey->alpha), "vk_beta_2", of_g2(vkey, &vkey->beta),
                             "vk_gamma_2", of_g2(vkey, &vkey->gamma), "vk_delta_2", of_g2(vkey, &vkey->delta),
                             "vk_alphabeta_12", qn_json_of_pairing(vkey->curve, &alpha_beta), "IC", ic);
    return qn_document_text(QN_GROTH16_VKEY, root, text);
}

quern_status quern_groth16_vkey_save(const char *path, const quern_groth16_vkey *vkey) {
    QN_REQUIRE(path && vkey, "quern_groth16_vkey_save got a NULL argument");
    char *text = NULL;
    QN_TRY(quern_groth16_vkey_json(vkey, &text));
    return qn_documents_save(&(struct qn_document_file){QN_GROTH16_VKEY, path, text}, 1);
}

static quern_status read_proof(const json_t *root, const quern_groth16_vkey *vkey,
                               quern_groth16_proof *proof) {
    const struct qn_pairing_curve *curve = vkey->curve;
    QN_TRY(qn_json_curve(root, &curve));
    QN_TRY(read_point(vkey, curve->g1, root, "pi_a", proof->a));
    QN_TRY(read_point(vkey, curve->g2, root, "pi_b", proof->b));
    return read_point(vkey, curve->g1, root, "pi_c", proof->c);
}

static quern_status read_publics(const json_t *list, const quern_groth16_vkey *vkey,
                                 quern_groth16_signal *publics) {
    QN_TRY(qn_json_count_publics(list, vkey->info.publics));
    for (size_t i = 0; i < vkey->info.publics; i++) {
        char name[40];
        u256 integer;
        snprintf(name, sizeof name, "public signal %zu", i);
        QN_TRY(qn_json_scalar(vkey->curve->fr, json_array_get(list, i), name, &integer));
        memcpy(&publics[i], &integer, sizeof integer);
    }
    return QUERN_OK;
}

quern_status quern_groth16_proof_load(quern_input proof_input, quern_input public_input,
                                      const quern_groth16_vkey *vkey, quern_groth16_signal *publics,
                                      quern_groth16_proof *proof) {
    QN_REQUIRE(qn_is_given(proof_input) && qn_is_given(public_input) && vkey && proof &&
                   (publics || !vkey->info.publics),
               "quern_groth16_proof_load got a NULL argument");
    *proof = (quern_groth16_proof){0};
    json_t *list = NULL, *root = NULL;
    quern_status status = qn_document_load(public_input, QN_PUBLIC_SIGNALS, &list);
    if (status == QUERN_OK)
        status = qn_document_load(proof_input, QN_GROTH16_PROOF, &root);
    if (status == QUERN_OK)
        status = qn_blame_document(read_proof(root, vkey, proof), proof_input, QN_GROTH16_PROOF);
    if (status == QUERN_OK)
        status = qn_blame_document(read_publics(list, vkey, publics), public_input, QN_PUBLIC_SIGNALS);
    json_decref(list);
    json_decref(root);
    return status;
}

quern_status quern_groth16_proof_json(const quern_groth16_vkey *vkey, const quern_groth16_signal *publics,
                                      const quern_groth16_proof *proof, char **proof_text,
                                      char **public_text) {
    QN_TRY(qn_proof_texts_begin(proof_text, public_text));
    QN_REQUIRE(vkey && proof && public_text && (publics || !vkey->info.publics),
               "quern_groth16_proof_json got a NULL argument");
    json_t *list = json_array();
    for (size_t i = 0; i < vkey->info.publics; i++)
        list = qn_json_append(list, qn_json_of_integer(publics[i].limbs, QN_COUNT(publics[i].limbs)));
    json_t *root =
        json_pack("{so so so ss ss}", "pi_a", of_g1(vkey, proof->a), "pi_b", of_g2(vkey, proof->b), "pi_c",
                  of_g1(vkey, proof->c), "protocol", "groth16", "curve", vkey->curve->snarkjs_name);
    return qn_proof_texts(QN_GROTH16_PROOF, root, list, proof_text, public_text);
}

quern_status quern_groth16_proof_save(const char *proof_path, const char *public_path,
                                      const quern_groth16_vkey *vkey, const quern_groth16_signal *publics,
                                      const quern_groth16_proof *proof) {
    QN_REQUIRE(proof_path && public_path && vkey, "quern_groth16_proof_save got a NULL argument");
    struct qn_document_file files[2] = {{QN_GROTH16_PROOF, proof_path, NULL},
                                        {QN_PUBLIC_SIGNALS, public_path, NULL}};
    if (proof)
        QN_TRY(quern_groth16_proof_json(vkey, publics, proof, &files[0].text, &files[1].text));
    return qn_documents_save(files, 2);
}
