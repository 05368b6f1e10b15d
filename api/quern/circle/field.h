/* Arithmetic on each element of slices, and QM31's two layouts. No call here takes memory beyond
 * its slices. */
#ifndef QUERN_CIRCLE_FIELD_H
#define QUERN_CIRCLE_FIELD_H

#include "quern/circle/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is the number of words in an element: the first so many coordinates of a quern_qm31. */
typedef enum { QUERN_M31 = 1, QUERN_CM31 = 2, QUERN_QM31 = 4 } quern_field;

/* The slices of a call have one length, which is any number of elements. `out` may be `a` or `b`. */
QUERN_API quern_status quern_field_add(quern_field field, quern_slice out, quern_slice a, quern_slice b);
QUERN_API quern_status quern_field_subtract(quern_field field, quern_slice out, quern_slice a, quern_slice b);
QUERN_API quern_status quern_field_multiply(quern_field field, quern_slice out, quern_slice a, quern_slice b);

/* The factor lies in the field: its other coordinates are 0. */
QUERN_API quern_status quern_field_scale(quern_field field, quern_slice out, quern_slice a,
                                         quern_qm31 factor);

/* Zero gives zero, and does not disturb its neighbours. */
QUERN_API quern_status quern_field_invert(quern_field field, quern_slice out, quern_slice a);

/* Fills a slice of QM31 with 1, base, base^2 and so on. */
QUERN_API quern_status quern_qm31_powers(quern_slice out, quern_qm31 base);

/* Copy any number of QM31 from the interleaved layout to columns, and back. */
QUERN_API quern_status quern_qm31_to_columns(const quern_secure_column *out, quern_slice interleaved);
QUERN_API quern_status quern_qm31_from_columns(quern_slice out, const quern_secure_column *columns);

#ifdef __cplusplus
}
#endif
#endif
