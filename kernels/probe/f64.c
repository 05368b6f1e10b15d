/* The probe's matrix products of doubles. */
#define TILE_PARTS qk_doubles
#define TILE_ENTRY double
#define TILE_MULTIPLY QK_MULTIPLY_DOUBLES

#include "kernels/probe/tiles.h"
