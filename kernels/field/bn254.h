/* The scalar field of the curve BN254, as the fr_ functions of montgomery.h. */
#ifndef QK_FIELD_BN254_H
#define QK_FIELD_BN254_H

#define QK_FIELD(name) fr_##name
#define QK_FIELD_MODULUS                                                                                     \
    u256_of(0x30644E72E131A029, 0xB85045B68181585D, 0x2833E84879B97091, 0x43E1F593F0000001)
#define QK_FIELD_INVERSE 0xC2E1F593EFFFFFFF
#include "kernels/field/montgomery.h"

#endif
