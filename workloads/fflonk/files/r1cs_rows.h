/* circom's constraints as fflonk's rows. */
#ifndef QN_FFLONK_R1CS_ROWS_H
#define QN_FFLONK_R1CS_ROWS_H

#include "quern/fflonk/prover.h"

/* Fills in the circuit but for its powers. Its arrays lie in *memory: free that, whatever this returns. */
quern_status qn_r1cs_rows(quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                          void **memory);

#endif
