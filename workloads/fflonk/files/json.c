/* Loads and saves verification keys and proofs, through a dialect's format. */
#include "workloads/fflonk/files/json.h"

#include "formats/powers.h"
#include "support/bits.h"
#include "workloads/fflonk/dialect.h"
#include "workloads/fflonk/verifier.h"

#include <stdio.h>

static const struct qn_json_format *const formats[] = {
    [QUERN_FFLONK_SNARKJS] = &qn_json_snarkjs, [QUERN_FFLONK_ZKSYNC] = &qn_json_zksync};

quern_status qn_json_fr(quern_fflonk_dialect dialect, const json_t *value, const char *name, quern_fr *x) {
    return formats[dialect]->read_fr(value, name, x);
}

json_t *qn_json_of_fr(quern_fflonk_dialect dialect, quern_fr x) {
    quern_fr_to_integer(x.limbs, x);
    return formats[dialect]->write_integer(x.limbs, QN_COUNT(x.limbs));
}

quern_status qn_json_frs(quern_fflonk_dialect dialect, const json_t *list, const char *name, quern_fr *xs,
                         size_t count) {
    QN_TRY(qn_json_list(list, name, count));
    for (size_t i = 0; i < count; i++) {
        char item[64];
        snprintf(item, sizeof item, "%s[%zu]", name, i);
        QN_TRY(qn_json_fr(dialect, json_array_get(list, i), item, &xs[i]));
    }
    return QUERN_OK;
}

quern_status qn_json_publics(const json_t *list, const quern_fflonk_vkey *vkey, quern_fr *publics) {
    QN_TRY(qn_json_count_publics(list, vkey->publics));
    return qn_json_frs(vkey->dialect, list, "inputs", publics, vkey->publics);
}

json_t *qn_json_of_frs(quern_fflonk_dialect dialect, const quern_fr *xs, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = qn_json_append(list, qn_json_of_fr(dialect, xs[i]));
    return list;
}

/* Reads a document of fflonk's, which is on BN254. */
static quern_status load(quern_input input, enum qn_document kind, json_t **root) {
    const struct qn_pairing_curve *curve = &qn_bn254;
    QN_TRY(qn_document_load(input, kind, root));
    return qn_blame_document(qn_json_curve(*root, &curve), input, kind);
}

static quern_status read_vkey(const json_t *root, quern_fflonk_vkey *vkey) {
    /* A key is not rejected as a proof is: it is bad input. */
    QN_TRY(formats[vkey->dialect]->read_vkey(root, vkey) == QUERN_OK ? qn_vkey_check(vkey) : QUERN_INVALID);
    return qn_refuse_guessable_g2(vkey->tau_g2);
}

quern_status quern_fflonk_vkey_load_from(quern_input input, quern_fflonk_dialect dialect,
                                         quern_fflonk_vkey *vkey) {
    QN_REQUIRE(qn_is_given(input) && vkey, "quern_fflonk_vkey_load got a NULL argument");
    QN_REQUIRE((unsigned)dialect < QN_COUNT(formats), "fflonk has no dialect %u", (unsigned)dialect);
    *vkey = (quern_fflonk_vkey){.dialect = dialect};
    json_t *root;
    quern_status status = load(input, formats[dialect]->vkey_kind, &root);
    if (status == QUERN_OK)
        status = qn_blame_document(read_vkey(root, vkey), input, formats[dialect]->vkey_kind);
    json_decref(root);
    return status;
}

quern_status quern_fflonk_vkey_load(const char *path, quern_fflonk_dialect dialect, quern_fflonk_vkey *vkey) {
    return quern_fflonk_vkey_load_from((quern_input){.path = path}, dialect, vkey);
}

quern_status quern_fflonk_vkey_json(const quern_fflonk_vkey *vkey, char **text) {
    if (text)
        *text = NULL;
    QN_REQUIRE(vkey && text, "quern_fflonk_vkey_json got a NULL argument");
    QN_TRY(qn_vkey_check(vkey));
    const struct qn_json_format *format = formats[vkey->dialect];
    return qn_document_text(format->vkey_kind, format->write_vkey(vkey), text);
}

quern_status quern_fflonk_vkey_save(const char *path, const quern_fflonk_vkey *vkey) {
    QN_REQUIRE(path && vkey, "quern_fflonk_vkey_save got a NULL argument");
    char *text = NULL;
    QN_TRY(quern_fflonk_vkey_json(vkey, &text));
    return qn_documents_save(&(struct qn_document_file){formats[vkey->dialect]->vkey_kind, path, text}, 1);
}

/* Refuses a file of public signals in the dialect that has none, and the lack of one in the other. */
static quern_status check_files(const quern_fflonk_vkey *vkey, bool has_publics) {
    QN_TRY(qn_dialect_check(vkey->dialect, vkey->log_size));
    QN_REQUIRE(has_publics == (vkey->dialect == QUERN_FFLONK_SNARKJS),
               "the %s dialect has %s file of public signals", qn_dialects[vkey->dialect].name,
               has_publics ? "no" : "a");
    return QUERN_OK;
}

quern_status quern_fflonk_proof_load_from(quern_input proof_input, quern_input public_input,
                                          const quern_fflonk_vkey *vkey, quern_fr *publics,
                                          quern_fflonk_proof *proof) {
    QN_REQUIRE(qn_is_given(proof_input) && vkey && proof && (publics || !vkey->publics),
               "quern_fflonk_proof_load got a NULL argument");
    const bool has_publics = qn_is_given(public_input);
    QN_TRY(check_files(vkey, has_publics));
    const struct qn_json_format *format = formats[vkey->dialect];
    *proof = (quern_fflonk_proof){0};
    json_t *list = NULL, *root = NULL;
    quern_status status = has_publics ? load(public_input, QN_PUBLIC_SIGNALS, &list) : QUERN_OK;
    if (status == QUERN_OK)
        status = load(proof_input, format->proof_kind, &root);
    if (status == QUERN_OK)
        status = qn_blame_document(format->read_proof(root, vkey, publics, proof), proof_input,
                                   format->proof_kind);
    if (status == QUERN_OK && has_publics)
        status = qn_blame_document(qn_json_publics(list, vkey, publics), public_input, QN_PUBLIC_SIGNALS);
    json_decref(list);
    json_decref(root);
    return status;
}

quern_status quern_fflonk_proof_load(const char *proof_path, const char *public_path,
                                     const quern_fflonk_vkey *vkey, quern_fr *publics,
                                     quern_fflonk_proof *proof) {
    return quern_fflonk_proof_load_from((quern_input){.path = proof_path}, (quern_input){.path = public_path},
                                        vkey, publics, proof);
}

quern_status quern_fflonk_proof_json(const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                     const quern_fflonk_proof *proof, char **proof_text, char **public_text) {
    QN_TRY(qn_proof_texts_begin(proof_text, public_text));
    QN_REQUIRE(vkey && proof && (publics || !vkey->publics), "quern_fflonk_proof_json got a NULL argument");
    const bool has_publics = public_text && vkey->dialect == QUERN_FFLONK_SNARKJS;
    QN_TRY(check_files(vkey, has_publics));
    const struct qn_json_format *format = formats[vkey->dialect];
    return qn_proof_texts(format->proof_kind, format->write_proof(vkey, publics, proof),
                          has_publics ? qn_json_of_frs(vkey->dialect, publics, vkey->publics) : NULL,
                          proof_text, has_publics ? public_text : NULL);
}

quern_status quern_fflonk_proof_save(const char *proof_path, const char *public_path,
                                     const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                     const quern_fflonk_proof *proof) {
    QN_REQUIRE(proof_path && vkey && (publics || !proof || !vkey->publics),
               "quern_fflonk_proof_save got a NULL argument");
    QN_TRY(check_files(vkey, public_path != NULL));
    struct qn_document_file files[2] = {{formats[vkey->dialect]->proof_kind, proof_path, NULL},
                                        {QN_PUBLIC_SIGNALS, public_path, NULL}};
    if (proof)
        QN_TRY(quern_fflonk_proof_json(vkey, publics, proof, &files[0].text, &files[1].text));
    return qn_documents_save(files, public_path ? 2 : 1);
}
