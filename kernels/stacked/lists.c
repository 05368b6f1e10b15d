/* The host's share of a sumcheck, over BabyBear's extension. */
#include "kernels/field/babybear4.h"

#include "kernels/sumcheck/lists.h"
