/* The check of a verification key, for those who read one from a file. */
#ifndef QN_FFLONK_VERIFIER_H
#define QN_FFLONK_VERIFIER_H

#include "quern/fflonk/verifier.h"

/* QUERN_INVALID unless the dialect has the size, the publics fit, and the points are in their groups. */
quern_status qn_vkey_check(const quern_fflonk_vkey *vkey);

#endif
