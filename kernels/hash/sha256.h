/* The compression function of SHA-256 (FIPS 180-4). It takes and gives bytes as they lie in memory, so it
 * swaps each word on the way in and out. */
#ifndef QK_HASH_SHA256_H
#define QK_HASH_SHA256_H

#include "kernels/hash/blake2s.h"
#include "kernels/lanes/crypto.h"

/* The first 32 bits of the fractions of the cube roots of the first primes. */
QK_FUNCTION u32 sha256_constant(u32 i) {
    const u32 constants[64] = {
        0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
        0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
        0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
        0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
        0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
        0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
        0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
        0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2};
    return constants[i];
}

/* Round i, which reads and renews the last sixteen words of the schedule. The working variables stay where
 * they are, and their names move. */
QK_FUNCTION void sha256_round(u32x *v, u32x *w, u32 i) {
    if (i >= 16) {
        const u32x x = w[(i - 15) % 16], y = w[(i - 2) % 16];
        w[i % 16] = u32x_add_aside(w[i % 16], w[(i - 7) % 16]) +
                    (u32x_rotate(x, 7) ^ u32x_rotate(x, 18) ^ x >> 3) +
                    (u32x_rotate(y, 17) ^ u32x_rotate(y, 19) ^ y >> 10);
    }
    const u32 at = 64 - i;
    const u32x a = v[at % 8], b = v[(at + 1) % 8], c = v[(at + 2) % 8];
    const u32x e = v[(at + 4) % 8], f = v[(at + 5) % 8], g = v[(at + 6) % 8], h = v[(at + 7) % 8];
    const u32x sum = u32x_add_aside(u32x_add_aside(h + w[i % 16] + sha256_constant(i), g ^ (e & (f ^ g))),
                                    u32x_rotate(e, 6) ^ u32x_rotate(e, 11) ^ u32x_rotate(e, 25));
    v[(at + 3) % 8] += sum;
    v[(at + 7) % 8] = u32x_add_aside(sum, (a & b) | (c & (a | b))) +
                      (u32x_rotate(a, 2) ^ u32x_rotate(a, 13) ^ u32x_rotate(a, 22));
}

/* Takes 16 words into the state's 8, on each lane. */
QK_LARGE_FUNCTION void sha256_compress(u32x *state, const u32x *block) {
    u32x v[8], w[16];
    QK_UNROLL
    for (u32 i = 0; i < 8; i++)
        v[i] = u32x_swap_bytes(state[i]);
    QK_UNROLL
    for (u32 i = 0; i < 16; i++)
        w[i] = u32x_swap_bytes(block[i]);
    QK_UNROLL
    for (u32 first = 0; first < 64; first += 16) {
        QK_UNROLL
        for (u32 i = 0; i < 16; i++)
            sha256_round(v, w, first + i);
    }
    QK_UNROLL
    for (u32 i = 0; i < 8; i++)
        state[i] = u32x_swap_bytes(u32x_swap_bytes(state[i]) + v[i]);
}

/* Replaces a message of 8 words by its hash. SHA-256 starts from the words that Blake2s took from it. */
QK_FUNCTION void sha256_of_digest(u32x *words) {
    u32x block[16];
    for (u32 i = 0; i < 8; i++) {
        block[i] = words[i];
        block[8 + i] = u32x_swap_bytes(u32x_splat(i == 0 ? 0x80000000 : i == 7 ? 256 : 0));
        words[i] = u32x_swap_bytes(u32x_splat(blake2s_iv(i)));
    }
    sha256_compress(words, block);
}

#ifdef QK_CRYPTO
/* sha256_compress by the CPU's instructions, on rows: two of state and four of block. Two lanes go together,
 * so that each fills the other's latency. */
QK_LARGE_FUNCTION void sha256_compress_rows(qk_quad (*to)[QK_U32_LANES], qk_quad (*state)[QK_U32_LANES],
                                            qk_quad (*block)[QK_U32_LANES]) {
    QK_NO_UNROLL
    for (u32 lane = 0; lane < QK_U32_LANES; lane += 2) {
        qk_quad v[2][2], w[2][4];
        QK_UNROLL
        for (u32 k = 0; k < 2; k++) {
            v[k][0] = qk_swap_bytes(state[0][lane + k]), v[k][1] = qk_swap_bytes(state[1][lane + k]);
            qk_sha256_enter(&v[k][0], &v[k][1]);
        }
        QK_UNROLL
        for (u32 i = 0; i < 16; i++) {
            const qk_quad constants = {sha256_constant(4 * i), sha256_constant(4 * i + 1),
                                       sha256_constant(4 * i + 2), sha256_constant(4 * i + 3)};
            QK_UNROLL
            for (u32 k = 0; k < 2; k++) {
                w[k][i % 4] = i < 4 ? qk_swap_bytes(block[i][lane + k])
                                    : qk_sha256_schedule(w[k][i % 4], w[k][(i + 1) % 4], w[k][(i + 2) % 4],
                                                         w[k][(i + 3) % 4]);
                qk_sha256_rounds(&v[k][0], &v[k][1], w[k][i % 4] + constants);
            }
        }
        QK_UNROLL
        for (u32 k = 0; k < 2; k++) {
            qk_sha256_leave(&v[k][0], &v[k][1]);
            to[0][lane + k] = qk_swap_bytes(qk_swap_bytes(state[0][lane + k]) + v[k][0]);
            to[1][lane + k] = qk_swap_bytes(qk_swap_bytes(state[1][lane + k]) + v[k][1]);
        }
    }
}
#endif

#endif
