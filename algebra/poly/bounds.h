/* Finds numbers that are out of range, such as a witness's. */
#ifndef QN_ALGEBRA_POLY_BOUNDS_H
#define QN_ALGEBRA_POLY_BOUNDS_H

#include "algebra/field.h"

/* Of integers of 32 bytes, the first index whose number is at least the bound, or the length if there is
 * none. The device takes the field's known-answer test. */
quern_status qn_find_large(const struct qn_field *field, quern_slice numbers, u256 bound, uint64_t *index);

#endif
