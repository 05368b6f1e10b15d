/* fflonk on BN254, in snarkjs's dialect and ZKsync's. See docs/fflonk.md. */
#ifndef QUERN_FFLONK_H
#define QUERN_FFLONK_H

#include "quern/fflonk/files.h"
#include "quern/fflonk/prover.h"
#include "quern/fflonk/types.h"
#include "quern/fflonk/verifier.h"

#endif
