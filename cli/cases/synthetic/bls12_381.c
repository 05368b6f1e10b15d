/* Synthetic Groth16 keys on BLS12-381. */
#include "quern/bls12_381.h"

#define MAKER synthetic_bls12_381
#define API(name) quern_bls12_381_##name
#define FQ_MODULUS                                                                                           \
    0xB9FEFFFFFFFFAAAB, 0x1EABFFFEB153FFFF, 0x6730D2A0F6B0F624, 0x64774B84F38512BF, 0x4B1BA7B6434BACD7,      \
        0x1A0111EA397FE69A
#include "cli/cases/synthetic/instance.h"
