/* The host's description of a 31-bit prime field and its quartic extension. kernels/field/extension.h has the
 * kernels' description, from which this one is made. */
#ifndef QN_ALGEBRA_SMALL_FIELD_H
#define QN_ALGEBRA_SMALL_FIELD_H

#include "kernels/field/extension_words.h"
#include "runtime/work.h"

struct qn_small_field {
    const char *prime; /* as messages write it */
    u32 p, one, factor_scale;
    ext_words (*multiply)(ext_words a, ext_words b);
};

/* The initialiser, for a file that has included runtime/scalar.h and then the field's header. */
#define QN_SMALL_FIELD(prime) {prime, BASE_P, BASE_ONE, BASE_FACTOR_SCALE, EXT(mul)}

static inline u32 qn_base_sub(const struct qn_small_field *field, u32 a, u32 b) {
    return a >= b ? a - b : a - b + field->p;
}

static inline ext_words qn_ext_sub(const struct qn_small_field *field, ext_words a, ext_words b) {
    for (int c = 0; c < 4; c++)
        a.c[c] = qn_base_sub(field, a.c[c], b.c[c]);
    return a;
}

static inline bool qn_ext_is_reduced(const struct qn_small_field *field, const u32 c[4]) {
    return c[0] < field->p && c[1] < field->p && c[2] < field->p && c[3] < field->p;
}

/* Refuses an element from the user that is not reduced. `what` is as in "the fold's x". */
static inline quern_status qn_check_ext(const struct qn_small_field *field, const u32 c[4],
                                        const char *what) {
    QN_REQUIRE(qn_ext_is_reduced(field, c), "a coordinate of %s is not below %s", what, field->prime);
    return QUERN_OK;
}

/* Column `index` of an operand that has four slices, the coordinates, for each column. */
static inline ext_offsets qn_ext_offsets(const struct qn_placed *operand, size_t index) {
    const i64 *of = operand->offsets + 4 * index;
    return (ext_offsets){{of[0], of[1], of[2], of[3]}};
}

#endif
