/* The two fields of the curve BN254, as the functions of montgomery.h: fr_ for scalars, fq_ for coordinates.
 */
#ifndef QK_FIELD_BN254_H
#define QK_FIELD_BN254_H

#define QK_FIELD(name) fr_##name
#define QK_FIELD_MODULUS                                                                                     \
    u256_of(0x30644E72E131A029, 0xB85045B68181585D, 0x2833E84879B97091, 0x43E1F593F0000001)
#define QK_FIELD_ONE u256_of(0x0E0A77C19A07DF2F, 0x666EA36F7879462E, 0x36FC76959F60CD29, 0xAC96341C4FFFFFFB)
#define QK_FIELD_RADIX u256_of(0x0216D0B17F4E44A5, 0x8C49833D53BB8085, 0x53FE3AB1E35C59E3, 0x1BB8E645AE216DA7)
#define QK_FIELD_INVERSE 0xC2E1F593EFFFFFFF
#include "kernels/field/montgomery.h"

#define QK_FIELD(name) fq_##name
#define QK_FIELD_MODULUS                                                                                     \
    u256_of(0x30644E72E131A029, 0xB85045B68181585D, 0x97816A916871CA8D, 0x3C208C16D87CFD47)
#define QK_FIELD_ONE u256_of(0x0E0A77C19A07DF2F, 0x666EA36F7879462C, 0x0A78EB28F5C70B3D, 0xD35D438DC58F0D9D)
#define QK_FIELD_RADIX u256_of(0x06D89F71CAB8351F, 0x47AB1EFF0A417FF6, 0xB5E71911D44501FB, 0xF32CFC5B538AFA89)
#define QK_FIELD_INVERSE 0x87D20782E4866389
#include "kernels/field/montgomery.h"

#endif
