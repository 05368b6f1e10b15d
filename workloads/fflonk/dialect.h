/* How fflonk's two dialects differ, as a table. */
#ifndef QN_FFLONK_DIALECT_H
#define QN_FFLONK_DIALECT_H

#include "quern/fflonk/types.h"

struct qn_dialect {
    const char *name;
    uint64_t generator; /* of Fr, from which the roots of unity come */
    uint64_t cosets[3]; /* the identity permutation of wire k is cosets[k] * X */
    unsigned min_log_size, max_log_size;
    unsigned spare_rows;  /* at the end of the domain, that no circuit uses */
    bool blinded;         /* the wires are random in the spare rows, which the permutation fixes; so is z */
    bool public_is_added; /* PI is the sum of x_i L_i; otherwise, minus that */
    bool sigma_is_next;   /* sigma names a variable's next cell; otherwise, its previous one */
    bool zero_is_fixed;   /* the cells of variable 0 form no cycle */
    unsigned t1_place;    /* of T1 among C2's three parts. z is first, and T2 has the other place */
};

/* Indexed by quern_fflonk_dialect. */
extern const struct qn_dialect qn_dialects[];

/* Refuses a dialect that does not exist, and a size that it does not have. */
quern_status qn_dialect_check(quern_fflonk_dialect dialect, unsigned log_size);

#endif
