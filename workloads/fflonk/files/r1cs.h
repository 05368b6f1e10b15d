/* circom's constraints as fflonk's rows. */
#ifndef QN_FFLONK_R1CS_H
#define QN_FFLONK_R1CS_H

#include "workloads/fflonk/files/file.h"

/* Fills in the circuit but for its powers. Its arrays belong to the file. */
quern_status qn_r1cs_open(const quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                          quern_fflonk_file **file);

#endif
