/* The curve BN254: its scalar field Fr, vectors and polynomials over Fr, the NTT, and the MSM on G1 and G2.
 */
#ifndef QUERN_BN254_H
#define QUERN_BN254_H

#include "quern/bn254/msm.h"
#include "quern/bn254/ntt.h"
#include "quern/bn254/pairing.h"
#include "quern/bn254/types.h"
#include "quern/bn254/vector.h"

#endif
