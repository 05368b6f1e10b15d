/* circom's witness file. */
#ifndef QN_FORMATS_WTNS_H
#define QN_FORMATS_WTNS_H

#include "formats/iden3.h"

/* Loads the `count` values that `user` ("the key") needs. They are plain integers below r, not in Montgomery
 * form. They belong to the input, which wipes them when it is closed. */
quern_status qn_wtns_load(struct qn_input *input, const char *path, uint64_t count, const char *user,
                          quern_fr **values);

#endif
