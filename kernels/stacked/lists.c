/* The host's share of a sumcheck, over BabyBear's extension. No other device runs it, so none gets code. */
#ifdef QK_CPU
#include "kernels/field/babybear4.h"

#include "kernels/sumcheck/lists.h"
#endif
