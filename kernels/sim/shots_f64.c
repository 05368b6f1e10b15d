/* The simulator's kernels for shots and for batches of small states, in complex128. */
#define REAL_BYTES 8

#include "kernels/sim/batch.h"
#include "kernels/sim/sample.h"
