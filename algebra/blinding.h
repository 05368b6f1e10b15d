/* Secret random numbers for provers. */
#ifndef QN_ALGEBRA_BLINDING_H
#define QN_ALGEBRA_BLINDING_H

#include "algebra/field.h"

/* Fills `count` numbers of the field's size from the operating system's generator. Each is uniform below the
 * prime, so it serves as an integer or in Montgomery form. */
quern_status qn_draw_blinders(const struct qn_field *field, void *numbers, size_t count);

#endif
