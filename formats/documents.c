/* Tells the kinds of JSON apart, and loads and saves them. */
#include "formats/documents.h"

#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

struct protocol {
    const char *member, *name; /* as the member "protocol" has it, and for messages */
};

static const struct protocol fflonk = {"fflonk", "fflonk"}, groth16 = {"groth16", "Groth16"},
                             plonk = {"plonk", "PLONK"};

/* Where a file has the marks of several kinds, it is of the last. */
static const struct kind {
    const char *name, *mark;
    const char *in_memory; /* what messages call it if it has no path */
    const struct protocol *protocol;
    bool bare_numbers;
} kinds[QN_DOCUMENTS] = {
    [QN_PUBLIC_SIGNALS] = {"a list of public signals", NULL, "the public signals", NULL, false},
    [QN_FFLONK_VKEY] = {"a snarkjs verification key", "nPublic", "the verification key", &fflonk, false},
    [QN_FFLONK_PROOF] = {"a snarkjs proof", "polynomials", "the proof", &fflonk, false},
    [QN_ZKSYNC_VKEY] = {"a ZKsync verification key", "g2_elements", "the verification key", &fflonk, true},
    [QN_ZKSYNC_PROOF] = {"a ZKsync proof", "commitments", "the proof", &fflonk, true},
    [QN_GROTH16_VKEY] = {"a Groth16 verification key", "vk_alpha_1", "the verification key", &groth16, false},
    [QN_GROTH16_PROOF] = {"a Groth16 proof", "pi_a", "the proof", &groth16, false},
};

static quern_status check_protocol(const json_t *root, const struct protocol *needed) {
    const json_t *member = json_object_get(root, "protocol");
    const struct protocol *const known[] = {&fflonk, &groth16, &plonk}, *found = NULL;
    for (size_t i = 0; i < QN_COUNT(known) && json_is_string(member); i++)
        if (strcmp(json_string_value(member), known[i]->member) == 0)
            found = known[i];
    QN_REQUIRE(!member || !needed || found == needed, "this is a file of %s, not of %s",
               found ? found->name : "another protocol", needed->name);
    return QUERN_OK;
}

static quern_status check_kind(const json_t *root, const struct kind *needed) {
    QN_TRY(check_protocol(root, needed->protocol));
    const struct kind *found = json_is_array(root) ? &kinds[QN_PUBLIC_SIGNALS] : NULL;
    for (const struct kind *kind = kinds; kind < kinds + QN_DOCUMENTS; kind++)
        if (kind->mark && json_object_get(root, kind->mark))
            found = kind;
    QN_REQUIRE(found, "this is not %s", needed->name);
    QN_REQUIRE(found == needed, "this is %s, where %s is needed; check the order of the files%s", found->name,
               needed->name, found->protocol == &fflonk ? ", and the dialect" : "");
    return QUERN_OK;
}

quern_status qn_blame_document(quern_status status, quern_input input, enum qn_document kind) {
    return qn_blame_file(status, qn_input_name(input, kinds[kind].in_memory));
}

quern_status qn_document_load(quern_input input, enum qn_document kind, json_t **root) {
    const char *name = qn_input_name(input, kinds[kind].in_memory);
    struct qn_input file = {0};
    *root = NULL;
    quern_status status = qn_blame_file(qn_input_open_given(&file, input, QN_FILE_OR_PIPE), name);
    if (status == QUERN_OK)
        status = qn_json_read(&file, name, kinds[kind].name, root);
    qn_input_close(&file);
    return status == QUERN_OK ? qn_blame_file(check_kind(*root, &kinds[kind]), name) : status;
}

quern_status qn_document_text(enum qn_document kind, json_t *root, char **text) {
    return qn_json_text(root, kinds[kind].bare_numbers, text);
}

quern_status qn_proof_texts_begin(char **proof_text, char **public_text) {
    if (public_text)
        *public_text = NULL;
    QN_REQUIRE(proof_text, "the place for the proof's text is NULL");
    *proof_text = NULL;
    return QUERN_OK;
}

quern_status qn_proof_texts(enum qn_document kind, json_t *proof, json_t *publics, char **proof_text,
                            char **public_text) {
    QN_TRY_OR(qn_document_text(kind, proof, proof_text), json_decref(publics));
    const quern_status status =
        public_text ? qn_document_text(QN_PUBLIC_SIGNALS, publics, public_text) : QUERN_OK;
    if (status != QUERN_OK) {
        free(*proof_text);
        *proof_text = NULL;
    }
    return status;
}

void quern_text_free(char *text) {
    free(text);
}

/* The qn_kind_test of documents. `name` is one of those above. Of lists, only one of numbers is ours. */
static quern_status test_kind(struct qn_input *old, const char *name) {
    const struct kind *kind = kinds;
    while (kind->name != name)
        kind++;
    json_t *root;
    quern_status status = qn_json_read(old, "", name, &root);
    if (status == QUERN_OK)
        status = check_kind(root, kind);
    for (size_t i = 0; i < json_array_size(root) && status == QUERN_OK; i++) {
        uint64_t integer[4];
        if (qn_json_integer(json_array_get(root, i), name, integer, 4) != QUERN_OK)
            status = QUERN_INVALID;
    }
    json_decref(root);
    return status;
}

static quern_status save(struct qn_output *outputs, const struct qn_document_file *files, size_t count) {
    for (size_t k = 0; k < count; k++)
        QN_TRY(qn_file_create(&outputs[k], files[k].path, kinds[files[k].kind].name, test_kind));
    QN_REQUIRE(count == 1 || outputs[0].is_stream || strcmp(outputs[0].target, outputs[1].target) != 0,
               "%s: the proof and the public signals need a file each", files[1].path);
    if (!files->text)
        return QUERN_OK;
    for (size_t k = 0; k < count; k++)
        QN_TRY(qn_output_write(&outputs[k], files[k].text, strlen(files[k].text)));
    return qn_output_commit(outputs, count);
}

quern_status qn_documents_save(const struct qn_document_file *files, size_t count) {
    struct qn_output outputs[2] = {{.descriptor = -1}, {.descriptor = -1}};
    const quern_status status = save(outputs, files, count);
    for (size_t k = 0; k < count; k++) {
        qn_output_discard(&outputs[k]);
        free(files[k].text);
    }
    return status;
}
