/* Loads and saves verification keys and proofs, through a dialect's format. */
#include "workloads/fflonk/files/json.h"

#include "formats/powers.h"
#include "support/bits.h"
#include "workloads/fflonk/dialect.h"
#include "workloads/fflonk/verifier.h"

#include <stdio.h>

static const struct qn_json_format *const formats[] = {
    [QUERN_FFLONK_SNARKJS] = &qn_json_snarkjs, [QUERN_FFLONK_ZKSYNC] = &qn_json_zksync};
static const char publics_name[] = "a list of public signals";

/* Reads an element of the field with this prime, as an integer. */
static quern_status read_element(quern_fflonk_dialect dialect, const json_t *value, const char *name,
                                 const uint64_t prime[4], uint64_t integer[4]) {
    if (dialect == QUERN_FFLONK_SNARKJS) {
        QN_TRY(qn_json_integer(value, name, integer, 4));
    } else {
        QN_TRY(qn_json_list(value, name, 4));
        for (size_t i = 0; i < 4; i++)
            QN_TRY(qn_json_integer(json_array_get(value, i), name, &integer[i], 1));
    }
    if (!qn_is_below(integer, prime))
        return qn_fail(QUERN_REJECTED, "%s is not canonical: it is not below its field's prime", name);
    return QUERN_OK;
}

static json_t *of_element(quern_fflonk_dialect dialect, const uint64_t integer[4]) {
    if (dialect == QUERN_FFLONK_SNARKJS)
        return qn_json_of_integer(integer, 4);
    json_t *limbs = json_array();
    for (size_t i = 0; i < 4; i++)
        limbs = qn_json_append(limbs, qn_json_of_integer(&integer[i], 1));
    return limbs;
}

quern_status qn_json_fr(quern_fflonk_dialect dialect, const json_t *value, const char *name, quern_fr *x) {
    uint64_t integer[4];
    QN_TRY(read_element(dialect, value, name, qn_fr_modulus, integer));
    return quern_fr_from_integer(x, integer);
}

quern_status qn_json_fq(quern_fflonk_dialect dialect, const json_t *value, const char *name, quern_fq *x) {
    uint64_t integer[4];
    QN_TRY(read_element(dialect, value, name, qn_fq_modulus, integer));
    return qn_fq_from_integer(x, integer);
}

json_t *qn_json_of_fr(quern_fflonk_dialect dialect, quern_fr x) {
    quern_fr_to_integer(x.limbs, x);
    return of_element(dialect, x.limbs);
}

json_t *qn_json_of_fq(quern_fflonk_dialect dialect, quern_fq x) {
    qn_fq_to_integer(x.limbs, x);
    return of_element(dialect, x.limbs);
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
    if (json_is_array(list) && json_array_size(list) != vkey->publics)
        return qn_fail(QUERN_REJECTED, "the key takes %u public signals, not %zu", vkey->publics,
                       json_array_size(list));
    return qn_json_frs(vkey->dialect, list, "inputs", publics, vkey->publics);
}

json_t *qn_json_of_frs(quern_fflonk_dialect dialect, const quern_fr *xs, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = qn_json_append(list, qn_json_of_fr(dialect, xs[i]));
    return list;
}

quern_status qn_json_count(const json_t *object, const char *name, uint32_t *count) {
    uint64_t value;
    QN_TRY(qn_json_integer(json_object_get(object, name), name, &value, 1));
    if (value > UINT32_MAX)
        return qn_fail(QUERN_REJECTED, "%s is too large", name);
    *count = (uint32_t)value;
    return QUERN_OK;
}

bool qn_json_spell_g1(quern_g1 *point) {
    const bool at_infinity = memcmp(point, &(quern_g1){0}, sizeof *point) == 0;
    if (at_infinity)
        point->y = qn_fq_of(1);
    return at_infinity;
}

quern_status qn_json_settle_g1(quern_g1 *point, bool at_infinity, const char *name) {
    if (at_infinity && memcmp(point, &(quern_g1){.y = qn_fq_of(1)}, sizeof *point) == 0)
        *point = (quern_g1){0};
    else if (at_infinity || qn_json_spell_g1(point) || !quern_g1_is_valid(*point))
        return qn_fail(QUERN_REJECTED, "%s is not on the curve", name);
    return QUERN_OK;
}

static bool has_text(const json_t *root, const char *member, const char *text) {
    const char *value = json_string_value(json_object_get(root, member));
    return value && strcmp(value, text) == 0;
}

/* Refuses a tree of another protocol, curve or kind than `needed`, which is one of the names above. */
static quern_status check_kind(const json_t *root, const char *needed) {
    QN_REQUIRE(!json_object_get(root, "protocol") || has_text(root, "protocol", "fflonk"),
               "this is a file of %s, not of fflonk",
               has_text(root, "protocol", "groth16") ? "Groth16"
               : has_text(root, "protocol", "plonk") ? "PLONK"
                                                     : "another protocol");
    QN_REQUIRE(!json_object_get(root, "curve") || qn_json_names_bn254(json_object_get(root, "curve")),
               "the file is for another curve; fflonk needs BN254 (bn128)");
    const char *found = json_is_array(root) ? publics_name : NULL;
    for (size_t i = 0; i < QN_COUNT(formats); i++) {
        if (json_object_get(root, formats[i]->vkey_mark))
            found = formats[i]->vkey_name;
        if (json_object_get(root, formats[i]->proof_mark))
            found = formats[i]->proof_name;
    }
    QN_REQUIRE(found, "this is not %s", needed);
    QN_REQUIRE(found == needed,
               "this is %s, where %s is needed; check the order of the files, and the dialect", found,
               needed);
    return QUERN_OK;
}

/* Reads a file of the kind that is `needed`. The caller releases the tree, whatever this returns. */
static quern_status load(const char *path, const char *needed, json_t **root) {
    QN_TRY(qn_json_load(path, needed, root));
    return qn_blame_file(check_kind(*root, needed), path);
}

/* The qn_kind_test of our JSON files. `name` is one of the names above, which stand for their kinds. Of
 * lists, only one of numbers is ours. */
static quern_status test_kind(struct qn_input *old, const char *name) {
    json_t *root;
    quern_status status = qn_json_read(old, "", name, &root);
    if (status == QUERN_OK)
        status = check_kind(root, name);
    for (size_t i = 0; i < json_array_size(root) && status == QUERN_OK; i++) {
        uint64_t integer[4];
        if (qn_json_integer(json_array_get(root, i), name, integer, 4) != QUERN_OK)
            status = QUERN_INVALID;
    }
    json_decref(root);
    return status;
}

static quern_status read_vkey(const json_t *root, quern_fflonk_vkey *vkey) {
    /* A key is not rejected as a proof is: it is bad input. */
    QN_TRY(formats[vkey->dialect]->read_vkey(root, vkey) == QUERN_OK ? qn_vkey_check(vkey) : QUERN_INVALID);
    return qn_refuse_guessable_g2(vkey->tau_g2);
}

quern_status quern_fflonk_vkey_load(const char *path, quern_fflonk_dialect dialect, quern_fflonk_vkey *vkey) {
    QN_REQUIRE(path && vkey, "quern_fflonk_vkey_load got a NULL argument");
    QN_REQUIRE((unsigned)dialect < QN_COUNT(formats), "fflonk has no dialect %u", (unsigned)dialect);
    *vkey = (quern_fflonk_vkey){.dialect = dialect};
    json_t *root;
    quern_status status = load(path, formats[dialect]->vkey_name, &root);
    if (status == QUERN_OK)
        status = qn_blame_file(read_vkey(root, vkey), path);
    json_decref(root);
    return status;
}

quern_status quern_fflonk_vkey_save(const char *path, const quern_fflonk_vkey *vkey) {
    QN_REQUIRE(path && vkey, "quern_fflonk_vkey_save got a NULL argument");
    QN_TRY(qn_vkey_check(vkey));
    const struct qn_json_format *format = formats[vkey->dialect];
    struct qn_output output;
    if (qn_file_create(&output, path, format->vkey_name, test_kind) == QUERN_OK)
        qn_json_write(&output, format->write_vkey(vkey), format->bare_numbers);
    return qn_output_commit(&output, 1);
}

/* Refuses a file of public signals in the dialect that has none, and the lack of one in the other. */
static quern_status check_paths(const quern_fflonk_vkey *vkey, const char *public_path) {
    QN_TRY(qn_dialect_check(vkey->dialect, vkey->log_size));
    QN_REQUIRE(!public_path == (vkey->dialect == QUERN_FFLONK_ZKSYNC),
               "the %s dialect has %s file of public signals", qn_dialects[vkey->dialect].name,
               public_path ? "no" : "a");
    return QUERN_OK;
}

quern_status quern_fflonk_proof_load(const char *proof_path, const char *public_path,
                                     const quern_fflonk_vkey *vkey, quern_fr *publics,
                                     quern_fflonk_proof *proof) {
    QN_REQUIRE(proof_path && vkey && proof && (publics || !vkey->publics),
               "quern_fflonk_proof_load got a NULL argument");
    QN_TRY(check_paths(vkey, public_path));
    const struct qn_json_format *format = formats[vkey->dialect];
    *proof = (quern_fflonk_proof){0};
    json_t *list = NULL, *root = NULL;
    quern_status status = public_path ? load(public_path, publics_name, &list) : QUERN_OK;
    if (status == QUERN_OK)
        status = load(proof_path, format->proof_name, &root);
    if (status == QUERN_OK)
        status = qn_blame_file(format->read_proof(root, vkey, publics, proof), proof_path);
    if (status == QUERN_OK && public_path)
        status = qn_blame_file(qn_json_publics(list, vkey, publics), public_path);
    json_decref(list);
    json_decref(root);
    return status;
}

/* Opens the proof's output, and that of the public signals if they have one. */
static quern_status create_both(struct qn_output outputs[2], const struct qn_json_format *format,
                                const char *proof_path, const char *public_path) {
    QN_TRY(qn_file_create(&outputs[0], proof_path, format->proof_name, test_kind));
    if (!public_path)
        return QUERN_OK;
    QN_TRY(qn_file_create(&outputs[1], public_path, publics_name, test_kind));
    QN_REQUIRE(outputs[0].is_stream || strcmp(outputs[0].target, outputs[1].target) != 0,
               "%s: the proof and the public signals need a file each", public_path);
    return QUERN_OK;
}

quern_status quern_fflonk_proof_save(const char *proof_path, const char *public_path,
                                     const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                     const quern_fflonk_proof *proof) {
    QN_REQUIRE(proof_path && vkey && (publics || !proof || !vkey->publics),
               "quern_fflonk_proof_save got a NULL argument");
    QN_TRY(check_paths(vkey, public_path));
    const struct qn_json_format *format = formats[vkey->dialect];
    struct qn_output outputs[2] = {[1] = {.descriptor = -1}};
    quern_status status = create_both(outputs, format, proof_path, public_path);
    if (status == QUERN_OK && proof) {
        status = qn_json_write(&outputs[0], format->write_proof(vkey, publics, proof), format->bare_numbers);
        if (status == QUERN_OK && public_path)
            qn_json_write(&outputs[1], qn_json_of_frs(vkey->dialect, publics, vkey->publics),
                          format->bare_numbers);
        status = qn_output_commit(outputs, public_path ? 2 : 1);
    }
    qn_output_discard(&outputs[0]);
    qn_output_discard(&outputs[1]);
    return status;
}
