/* Synthetic Groth16 keys on BN254. */
#include "quern/bn254.h"

#define MAKER synthetic_bn254
#define API(name) quern_##name
#define FQ_MODULUS 0x3C208C16D87CFD47, 0x97816A916871CA8D, 0xB85045B68181585D, 0x30644E72E131A029
#include "cli/cases/synthetic/instance.h"
