/* circom's witness file. */
#ifndef QN_FORMATS_WTNS_H
#define QN_FORMATS_WTNS_H

#include "formats/iden3.h"

struct qn_wtns {
    struct qn_iden3 file;
    const struct qn_pairing_curve *curve;
    uint32_t count; /* set even if it is refused */
};

/* Opens a witness, which must have the `count` values that `user` ("the key") needs. They are plain integers
 * of 32 bytes, not in Montgomery form. They belong to the input, which wipes its copies when it is closed. */
quern_status qn_wtns_open(struct qn_wtns *wtns, struct qn_input *input, quern_input given,
                          const struct qn_pairing_curve *curve, uint64_t count, const char *user);

/* Lends the values (input.h), unchecked. */
quern_status qn_wtns_lend(const struct qn_wtns *wtns, const void **values);

/* Loads them, and refuses any that is not below r. Those in a caller's memory are not copied. */
quern_status qn_wtns_load(const struct qn_wtns *wtns, const void **values);

#endif
