/* The simulator's blocks for complex128. */
#define STORED_BYTES 8
#define WIDE 0

#include "kernels/sim/blocks.h"

QK_BUILD_FLAGS(cuda, "-DQK_RESIDENT_GROUPS=3")
