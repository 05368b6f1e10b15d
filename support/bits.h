/* Small integer helpers for host code. */
#ifndef QN_SUPPORT_BITS_H
#define QN_SUPPORT_BITS_H

#include <stdint.h>

#define QN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t qn_bit(unsigned position) {
    return (uint64_t)1 << (position & 63);
}

/* The mask of bits 0 to count - 1; count < 64. */
static inline uint64_t qn_low_bits(unsigned count) {
    return qn_bit(count) - 1;
}

static inline unsigned qn_popcount(uint64_t x) {
    return (unsigned)__builtin_popcountll(x);
}

/* The position of the lowest set bit; x != 0. */
static inline unsigned qn_lowest(uint64_t x) {
    return (unsigned)__builtin_ctzll(x);
}

/* The position of the highest set bit; x != 0. */
static inline unsigned qn_log2(uint64_t x) {
    return 63 - (unsigned)__builtin_clzll(x);
}

/* The lowest `count` set bits of a mask, or all of them if it has fewer. */
static inline uint64_t qn_lowest_of(uint64_t mask, unsigned count) {
    uint64_t rest = mask;
    for (; count && rest; count--)
        rest &= rest - 1;
    return mask ^ rest;
}

/* Spreads the low bits of x over the set bits of a mask. */
static inline uint64_t qn_deposit(uint64_t x, uint64_t mask) {
    uint64_t result = 0;
    for (; mask && x; mask &= mask - 1, x >>= 1)
        result |= x & 1 ? mask & -mask : 0;
    return result;
}

/* The reverse: gathers the bits of x that a mask selects. */
static inline uint64_t qn_extract(uint64_t x, uint64_t mask) {
    uint64_t result = 0;
    for (x &= mask; x; x &= x - 1)
        result |= qn_bit(qn_popcount(mask & qn_low_bits(qn_lowest(x))));
    return result;
}

/* Moves each bit b of a mask to map[b]. */
static inline uint64_t qn_map_bits(uint64_t mask, const uint8_t *map) {
    uint64_t mapped = 0;
    for (; mask; mask &= mask - 1)
        mapped |= qn_bit(map[qn_lowest(mask)]);
    return mapped;
}

static inline uint64_t qn_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t qn_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t qn_divide_up(uint64_t a, uint64_t b) {
    return a / b + (a % b != 0);
}

#endif
