/* The NTT over BabyBear, and the powers that it needs. */
#include "kernels/field/babybear.h"

#define QK_FIELD bb
#define QK_MODULUS BB_P
#include "kernels/ntt/word_pack.h"

#include "kernels/ntt/passes.h"
#include "kernels/poly/powers.h"
