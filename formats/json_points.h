/* Elements and points as snarkjs writes them in JSON. A point is [x, y, z], where z is 1, or 0 at infinity;
 * in G2 each is [real, imaginary]. snarkjs also reads [x, y], in which infinity is zeros.
 *
 * Messages call a value `name`. One that is not canonical or not on the curve is QUERN_REJECTED. The writers
 * give NULL when memory runs out. */
#ifndef QN_FORMATS_JSON_POINTS_H
#define QN_FORMATS_JSON_POINTS_H

#include "formats/curves.h"
#include "formats/json.h"

/* Refuses a document whose member "curve", if it has one, is not *curve. See qn_curve_expect. */
quern_status qn_json_curve(const json_t *root, const struct qn_pairing_curve **curve);

static inline quern_status qn_json_reject_large(const char *name) {
    return qn_fail(QUERN_REJECTED, "%s is not canonical: it is not below its field's prime", name);
}

/* A scalar, as a plain integer. */
quern_status qn_json_scalar(const struct qn_field *field, const json_t *value, const char *name,
                            u256 *integer);

/* Rejects a list of public signals that has another length than the key's. */
quern_status qn_json_count_publics(const json_t *list, uint32_t count);

/* `group` is the curve's g1 or g2. The point is not checked to be in the subgroup. */
quern_status qn_json_point(const struct qn_pairing_curve *curve, const struct qn_curve *group,
                           const json_t *value, const char *name, void *point);
json_t *qn_json_of_point(const struct qn_pairing_curve *curve, const struct qn_curve *group,
                         const void *point);

/* A value of the pairing: two lists of three elements of Fq2. */
json_t *qn_json_of_pairing(const struct qn_pairing_curve *curve, const qn_gt *value);

#endif
