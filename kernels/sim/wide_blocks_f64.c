/* The simulator's blocks for complex128: passes with a block on four or five targets. */
#define STORED_BYTES 8
#define WIDE 1

#include "kernels/sim/blocks.h"

QK_BUILD_FLAGS(cuda, "-DQK_RESIDENT_GROUPS=2")
