/* The simulator's blocks for complex128. */
#define STORED_BYTES 8

#include "kernels/sim/blocks.h"
