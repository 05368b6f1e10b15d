/* The two fields of the curve BLS12-381, as instances of montgomery.h: bls_fr for scalars, and bls_fq for
 * coordinates. The first has no room for loose numbers. */
#ifndef QK_FIELD_BLS12_381_H
#define QK_FIELD_BLS12_381_H

#include "kernels/field/u256.h"
#include "kernels/field/u384.h"

#define QK_FIELD bls_fr
#define QK_BITS 256
#define QK_MODULUS_TOP 0x73EDA753299D7D48
#define QK_MODULUS_REST 0x3339D80809A1D805, 0x53BDA402FFFE5BFE, 0xFFFFFFFF00000001
#define QK_RADIX 0x1824B159ACC5056F, 0x998C4FEFECBC4FF5, 0x5884B7FA00034802, 0x00000001FFFFFFFE
#define QK_RADIX_SQUARED 0x0748D9D99F59FF11, 0x05D314967254398F, 0x2B6CEDCB87925C23, 0xC999E990F3F29C6D
#define QK_MODULUS_INVERSE 0xFFFFFFFEFFFFFFFF
#include "kernels/field/montgomery.h"

#define QK_FIELD bls_fq
#define QK_BITS 384
#define QK_MODULUS_TOP 0x1A0111EA397FE69A
#define QK_MODULUS_REST                                                                                      \
    0x4B1BA7B6434BACD7, 0x64774B84F38512BF, 0x6730D2A0F6B0F624, 0x1EABFFFEB153FFFF, 0xB9FEFFFFFFFFAAAB
#define QK_RADIX                                                                                             \
    0x15F65EC3FA80E493, 0x5C071A97A256EC6D, 0x77CE585370525745, 0x5F48985753C758BA, 0xEBF4000BC40C0002,      \
        0x760900000002FFFD
#define QK_RADIX_SQUARED                                                                                     \
    0x11988FE592CAE3AA, 0x9A793E85B519952D, 0x67EB88A9939D83C0, 0x8DE5476C4C95B6D5, 0x0A76E6A609D104F1,      \
        0xF4DF1F341C341746
#define QK_MODULUS_INVERSE 0x89F3FFFCFFFCFFFD
#include "kernels/field/montgomery.h"

#endif
