/* The simulator's blocks for complex64, which compute in doubles too: passes with a block on four or five
 * targets. */
#define STORED_BYTES 4
#define WIDE 1

#include "kernels/sim/blocks.h"

QK_BUILD_FLAGS(cuda, "-DQK_RESIDENT_GROUPS=2")
