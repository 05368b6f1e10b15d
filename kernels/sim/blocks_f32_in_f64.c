/* The simulator's blocks for complex64, which compute in doubles too. */
#define STORED_BYTES 4
#define WIDE 0

#include "kernels/sim/blocks.h"

QK_BUILD_FLAGS(cuda, "-DQK_RESIDENT_GROUPS=3")
