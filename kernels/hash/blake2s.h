/* Blake2s-256 without a key (RFC 7693), on each lane of a u32x. On NVIDIA's cards the xors and rotations fill
 * the integer pipe, so the additions are left to the multiplier. */
#ifndef QK_HASH_BLAKE2S_H
#define QK_HASH_BLAKE2S_H

#include "kernels/lanes/hashing.h"

/* The first 32 bits of the fractions of the square roots of the first primes. */
QK_FUNCTION u32 blake2s_iv(u32 i) {
    const u32 iv[8] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                       0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
    return iv[i];
}

/* The word of the block that a round takes in place i. */
QK_FUNCTION u32 blake2s_sigma(u32 round, u32 i) {
    const u64 digits[10] = {0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8,
                            0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A,
                            0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0};
    return (u32)(digits[round] >> (60 - 4 * i)) & 15;
}

QK_FUNCTION void blake2s_start(u32x *state) {
    const u32 parameters = 0x01010020; /* depth 1, fan-out 1, no key, 32 bytes */
    QK_UNROLL
    for (u32 i = 0; i < 8; i++)
        state[i] = u32x_splat(blake2s_iv(i) ^ (i == 0 ? parameters : 0));
}

/* Half of G on the four columns of v, or on its diagonals. NVIDIA's assembler moves sums of two terms off the
 * busy pipe by itself, but cannot move a sum of three. */
QK_FUNCTION void blake2s_mix(u32x *v, const u32x *block, u32 round, u32 diagonal, u32 second) {
    QK_UNROLL
    for (u32 a = 0; a < 4; a++) {
        const u32 b = 4 + (a + diagonal) % 4, c = 8 + (a + 2 * diagonal) % 4, d = 12 + (a + 3 * diagonal) % 4;
        v[a] = u32x_add_aside(v[a], block[blake2s_sigma(round, 8 * diagonal + 2 * a + second)]) + v[b];
        v[d] = u32x_rotate(v[d] ^ v[a], second ? 8 : 16);
        v[c] += v[d];
        v[b] = u32x_rotate(v[b] ^ v[c], second ? 7 : 12);
    }
}

/* Takes 16 words into the state's 8. `bytes` counts the message up to the end of this block, less padding. */
QK_LARGE_FUNCTION void blake2s_compress(u32x *state, const u32x *block, u32 bytes, bool last) {
    u32x v[16];
    QK_UNROLL
    for (u32 i = 0; i < 8; i++) {
        v[i] = state[i];
        v[8 + i] = u32x_splat(blake2s_iv(i) ^ (i == 4 ? bytes : i == 6 && last ? ~0U : 0));
    }
    QK_UNROLL
    for (u32 round = 0; round < 10; round++) {
        blake2s_mix(v, block, round, 0, 0);
        blake2s_mix(v, block, round, 0, 1);
        blake2s_mix(v, block, round, 1, 0);
        blake2s_mix(v, block, round, 1, 1);
    }
    QK_UNROLL
    for (u32 i = 0; i < 8; i++)
        state[i] ^= v[i] ^ v[8 + i];
}

#endif
