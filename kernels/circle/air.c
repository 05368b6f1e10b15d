/* The AIR machine over M31, on a circle domain. */
#include "kernels/circle/air_domain.h"

#include "kernels/air/accumulate.h"
