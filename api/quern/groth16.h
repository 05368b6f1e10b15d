/* Groth16 on BN254 and BLS12-381, with snarkjs's keys and files. See docs/groth16.md. */
#ifndef QUERN_GROTH16_H
#define QUERN_GROTH16_H

#include "quern/groth16/files.h"
#include "quern/groth16/prover.h"
#include "quern/groth16/types.h"
#include "quern/groth16/verifier.h"

#endif
