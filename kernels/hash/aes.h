/* AES (FIPS 197): its key schedule, and its encryption round by a table in shared memory or by the CPU's
 * instruction. The table's timing depends on the data, so this is for hashing and not for secrets. */
#ifndef QK_HASH_AES_H
#define QK_HASH_AES_H

#include "kernels/lanes/crypto.h"

/* A GPU has a copy of the table in each bank of shared memory, so that no two lookups conflict: 32 KiB. */
#if QK_VECTOR_BYTES || defined(QK_ROLLED)
#define AES_COPIES 1
#else
#define AES_COPIES 32
#endif

QK_FUNCTION u32 aes_double(u32 x) {
    return x << 1 ^ (x >> 7) * 0x11B;
}

QK_FUNCTION u32 aes_multiply(u32 a, u32 b) {
    u32 product = 0;
    for (; b != 0; b >>= 1, a = aes_double(a))
        product ^= (b & 1) * a;
    return product;
}

/* The S-box of a byte, from its definition. */
QK_FUNCTION u32 aes_substitute(u32 x) {
    u32 inverse = 1; /* x^254 */
    QK_NO_UNROLL
    for (u32 bit = 1; bit < 8; bit++) {
        x = aes_multiply(x, x);
        inverse = aes_multiply(inverse, x);
    }
    const u32 spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    return (spread ^ spread >> 8 ^ 0x63) & 0xFF;
}

/* The round key of AES-128 that follows `key`, for a round from 1 to 8. It reads no table, and is slow. */
QK_FUNCTION qk_quad aes_next_key(qk_quad key, u32 round) {
    const u32 rotated = u32_rotate(qk_quad_word(key, 3), 8);
    u32 x = qk_quad_word(key, 0) ^ 1U << (round - 1);
    QK_NO_UNROLL
    for (u32 shift = 0; shift < 32; shift += 8)
        x ^= aes_substitute(rotated >> shift & 0xFF) << shift;
    const u32 y = x ^ qk_quad_word(key, 1), z = y ^ qk_quad_word(key, 2);
    return qk_quad_of(x, y, z, z ^ qk_quad_word(key, 3));
}

/* The column that MixColumns makes of x's substitute in the first row. */
QK_FUNCTION u32 aes_table_entry(u32 x) {
    const u32 substitute = aes_substitute(x);
    return substitute * 0x01010100 ^ aes_double(substitute) * 0x01000001;
}

/* An item's part of writing the table. */
QK_FUNCTION void aes_make_table(QK_LOCAL u32 *table, u32 item, u32 items) {
    for (u32 x = item; x < 256; x += items) {
        const u32 entry = aes_table_entry(x);
        for (u32 copy = 0; copy < AES_COPIES; copy++)
            table[x * AES_COPIES + (copy + item) % AES_COPIES] = entry;
    }
}

/* `table` points into the item's own copy: the table plus item % AES_COPIES. */
QK_FUNCTION u32 aes_column(QK_LOCAL const u32 *table, qk_quad x, u32 column) {
    u32 sum = 0;
    QK_UNROLL
    for (u32 row = 0; row < 4; row++) {
        const u32 offset = qk_byte_times(qk_quad_word(x, (column + row) % 4), row, AES_COPIES * sizeof(u32));
        const u32 entry = *(QK_LOCAL const u32 *)((QK_LOCAL const u8 *)table + offset);
        sum ^= row ? u32_rotate(entry, 32 - 8 * row) : entry;
    }
    return sum;
}

/* ShiftRows, SubBytes, MixColumns, and then the key. With `instruction` the table is not read. */
QK_FUNCTION qk_quad aes_round(qk_quad x, qk_quad key, QK_LOCAL const u32 *table, bool instruction) {
#ifdef QK_CRYPTO
    if (instruction)
        return qk_aes_round(x, key);
#endif
    (void)instruction;
    return qk_quad_of(
        aes_column(table, x, 0) ^ qk_quad_word(key, 0), aes_column(table, x, 1) ^ qk_quad_word(key, 1),
        aes_column(table, x, 2) ^ qk_quad_word(key, 2), aes_column(table, x, 3) ^ qk_quad_word(key, 3));
}

#endif
