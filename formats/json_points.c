/* Reads and writes snarkjs's numbers and points. A coordinate has one element of Fq in G1, and two in G2. */
#include "formats/json_points.h"

#include <string.h>

enum { MOST_COORDINATE_BYTES = 2 * QN_MOST_FQ_BYTES };

quern_status qn_json_curve(const json_t *root, const struct qn_pairing_curve **curve) {
    const json_t *name = json_object_get(root, "curve");
    return name ? qn_curve_expect(qn_curve_named(json_string_value(name)), curve) : QUERN_OK;
}

quern_status qn_json_scalar(const struct qn_field *field, const json_t *value, const char *name,
                            u256 *integer) {
    uint64_t limbs[4];
    QN_TRY(qn_json_integer(value, name, limbs, 4));
    *integer = qn_integer_at(limbs, 0);
    return u256_less(*integer, field->modulus()) ? QUERN_OK : qn_json_reject_large(name);
}

quern_status qn_json_count_publics(const json_t *list, uint32_t count) {
    if (json_is_array(list) && json_array_size(list) != count)
        return qn_fail(QUERN_REJECTED, "the key takes %u public signals, not %zu", count,
                       json_array_size(list));
    return QUERN_OK;
}

static quern_status read_fq(const struct qn_pairing_curve *curve, const json_t *value, const char *name,
                            uint8_t *x) {
    uint64_t integer[QN_JSON_MOST_LIMBS];
    QN_TRY(qn_json_integer(value, name, integer, (unsigned)(curve->fq_bytes / sizeof *integer)));
    return curve->fq_from_integer(x, integer) ? QUERN_OK : qn_json_reject_large(name);
}

static quern_status read_coordinate(const struct qn_pairing_curve *curve, size_t bytes, const json_t *value,
                                    const char *name, uint8_t *x) {
    if (bytes == curve->fq_bytes)
        return read_fq(curve, value, name, x);
    QN_TRY(qn_json_list(value, name, 2));
    QN_TRY(read_fq(curve, json_array_get(value, 0), name, x));
    return read_fq(curve, json_array_get(value, 1), name, x + curve->fq_bytes);
}

static const uint8_t zeros[2 * MOST_COORDINATE_BYTES];

/* Stores 1 in a coordinate that is zeros. */
static void set_one(const struct qn_pairing_curve *curve, uint8_t *x) {
    curve->fq_from_integer(x, (const uint64_t[QN_JSON_MOST_LIMBS]){1});
}

quern_status qn_json_point(const struct qn_pairing_curve *curve, const struct qn_curve *group,
                           const json_t *value, const char *name, void *point) {
    const size_t each = group->affine_bytes / 2, count = json_array_size(value) == 2 ? 2 : 3;
    uint8_t xyz[3 * MOST_COORDINATE_BYTES], zero_and_one[2 * MOST_COORDINATE_BYTES] = {0};
    const uint8_t *z = xyz + 2 * each, *one = zero_and_one + each;
    set_one(curve, zero_and_one + each);
    QN_TRY(qn_json_list(value, name, count));
    for (size_t k = 0; k < count; k++)
        QN_TRY(read_coordinate(curve, each, json_array_get(value, k), name, xyz + k * each));
    const bool at_infinity = count == 3 && memcmp(z, zeros, each) == 0;
    if (count == 3 && !at_infinity && memcmp(z, one, each) != 0)
        return qn_fail(QUERN_REJECTED, "%s is not canonical: its third number is not 1", name);
    const bool is_valid = at_infinity
                              ? memcmp(xyz, zero_and_one, 2 * each) == 0
                              : group->is_on_curve(xyz) && (count == 2 || memcmp(xyz, zeros, 2 * each) != 0);
    if (!is_valid)
        return qn_fail(QUERN_REJECTED, "%s is not on the curve", name);
    memcpy(point, at_infinity ? zeros : xyz, 2 * each);
    return QUERN_OK;
}

static json_t *of_fq(const struct qn_pairing_curve *curve, const uint8_t *x) {
    uint64_t integer[QN_JSON_MOST_LIMBS];
    curve->fq_to_integer(integer, x);
    return qn_json_of_integer(integer, (unsigned)(curve->fq_bytes / sizeof *integer));
}

/* A list of three coordinates of so many bytes each. */
static json_t *of_three(const struct qn_pairing_curve *curve, size_t each, const uint8_t *x) {
    json_t *list = json_array();
    for (int k = 0; k < 3; k++, x += each)
        list = qn_json_append(list, each == curve->fq_bytes
                                        ? of_fq(curve, x)
                                        : json_pack("[oo]", of_fq(curve, x), of_fq(curve, x + each / 2)));
    return list;
}

json_t *qn_json_of_point(const struct qn_pairing_curve *curve, const struct qn_curve *group,
                         const void *point) {
    const size_t each = group->affine_bytes / 2;
    uint8_t xyz[3 * MOST_COORDINATE_BYTES] = {0};
    memcpy(xyz, point, 2 * each);
    set_one(curve, xyz + (memcmp(point, zeros, 2 * each) == 0 ? 1 : 2) * each);
    return of_three(curve, each, xyz);
}

json_t *qn_json_of_pairing(const struct qn_pairing_curve *curve, const qn_gt *value) {
    const size_t each = 2 * curve->fq_bytes;
    return json_pack("[oo]", of_three(curve, each, value->bytes),
                     of_three(curve, each, value->bytes + 3 * each));
}
