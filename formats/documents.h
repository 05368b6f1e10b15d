/* The JSON files of the proof systems: each is known by a member, so that one of another kind is refused as
 * an input, and spared as an output. */
#ifndef QN_FORMATS_DOCUMENTS_H
#define QN_FORMATS_DOCUMENTS_H

#include "formats/json.h"

enum qn_document {
    QN_PUBLIC_SIGNALS,
    QN_FFLONK_VKEY,
    QN_FFLONK_PROOF,
    QN_ZKSYNC_VKEY,
    QN_ZKSYNC_PROOF,
    QN_GROTH16_VKEY,
    QN_GROTH16_PROOF,
    QN_DOCUMENTS
};

/* Reads a document into a tree, which the caller releases whatever this returns. */
quern_status qn_document_load(quern_input input, enum qn_document kind, json_t **root);

/* Gives the status back. If the document is at fault, its name goes before the message. */
quern_status qn_blame_document(quern_status status, quern_input input, enum qn_document kind);

/* Makes the text of a tree, for quern_text_free, and releases the tree. NULL means that building it ran out
 * of memory. */
quern_status qn_document_text(enum qn_document kind, json_t *root, char **text);

/* Clears both texts, and refuses a NULL `proof_text`. */
quern_status qn_proof_texts_begin(char **proof_text, char **public_text);

/* Makes both texts or neither, likewise. With a NULL `public_text` there are no public signals. */
quern_status qn_proof_texts(enum qn_document kind, json_t *proof, json_t *publics, char **proof_text,
                            char **public_text);

struct qn_document_file {
    enum qn_document kind;
    const char *path;
    char *text;
};

/* Writes one document or two, all or none, and frees their texts. If the first has no text, this only finds
 * out whether it could. */
quern_status qn_documents_save(const struct qn_document_file *files, size_t count);

#endif
