/* The simulator's kernels for shots and for batches of small states, in complex64. */
#define REAL_BYTES 4

#include "kernels/sim/batch.h"
#include "kernels/sim/sample.h"
