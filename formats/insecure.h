/* The refusal of setups whose secret anyone can guess: see quern_allow_insecure_setup. */
#ifndef QN_FORMATS_INSECURE_H
#define QN_FORMATS_INSECURE_H

#include "quern/formats.h"

bool qn_insecure_is_allowed(void);

/* How such a refusal ends. */
#define QN_FORGEABLE                                                                                         \
    ", so anyone can forge proofs. For tests alone, pass --insecure-setup (in C, "                           \
    "quern_allow_insecure_setup)"

#endif
