/* What a dialect's JSON must provide, and the numbers that both have. */
#ifndef QN_FFLONK_JSON_H
#define QN_FFLONK_JSON_H

#include "algebra/bn254/host.h"
#include "formats/documents.h"
#include "formats/json_points.h"
#include "quern/fflonk/files.h"

/* The writers give NULL when memory runs out. Where the publics have a file of their own, the functions for
 * the proof leave them alone. */
struct qn_json_format {
    enum qn_document vkey_kind, proof_kind;
    quern_status (*read_fr)(const json_t *value, const char *name, quern_fr *x);
    json_t *(*write_integer)(const uint64_t *integer, unsigned limbs);
    quern_status (*read_vkey)(const json_t *root, quern_fflonk_vkey *vkey);
    quern_status (*read_proof)(const json_t *root, const quern_fflonk_vkey *vkey, quern_fr *publics,
                               quern_fflonk_proof *proof);
    json_t *(*write_vkey)(const quern_fflonk_vkey *vkey);
    json_t *(*write_proof)(const quern_fflonk_vkey *vkey, const quern_fr *publics,
                           const quern_fflonk_proof *proof);
};

extern const struct qn_json_format qn_json_snarkjs, qn_json_zksync;

/* A scalar is a decimal number in snarkjs's dialect, and a list of four limbs in ZKsync's. */
quern_status qn_json_fr(quern_fflonk_dialect dialect, const json_t *value, const char *name, quern_fr *x);
json_t *qn_json_of_fr(quern_fflonk_dialect dialect, quern_fr x);

/* Lists of them. */
quern_status qn_json_frs(quern_fflonk_dialect dialect, const json_t *list, const char *name, quern_fr *xs,
                         size_t count);
quern_status qn_json_publics(const json_t *list, const quern_fflonk_vkey *vkey, quern_fr *publics);
json_t *qn_json_of_frs(quern_fflonk_dialect dialect, const quern_fr *xs, size_t count);

#endif
