/* The simulator's blocks for complex64, which compute in doubles too. */
#define STORED_BYTES 4

#include "kernels/sim/blocks.h"
