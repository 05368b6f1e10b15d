/* snarkjs's file of the powers of tau. */
#ifndef QN_FORMATS_PTAU_H
#define QN_FORMATS_PTAU_H

#include "formats/input.h"
#include "formats/powers.h"

/* Loads the first powers->count of them, unchecked, for a circuit of so many rows. They belong to the input.
 */
quern_status qn_ptau_load(struct qn_input *input, struct qn_threads *threads, const char *path, uint32_t rows,
                          struct qn_powers *powers);

#endif
