/* Keccak-256, from the definitions in FIPS 202. Lane (x, y) is at x + 5y. */
#include "workloads/fflonk/keccak.h"

enum { RATE_BYTES = 136, ROUNDS = 24 };

static uint64_t rotate(uint64_t x, unsigned bits) {
    return x << (bits & 63) | x >> (-bits & 63);
}

static void theta(uint64_t lanes[25]) {
    uint64_t parity[5] = {0};
    for (unsigned i = 0; i < 25; i++)
        parity[i % 5] ^= lanes[i];
    for (unsigned i = 0; i < 25; i++)
        lanes[i] ^= parity[(i + 4) % 5] ^ rotate(parity[(i + 1) % 5], 1);
}

/* All lanes but the first lie on one cycle of pi, along which rho's offsets are the triangular numbers. */
static void rho_and_pi(uint64_t lanes[25]) {
    uint64_t moving = lanes[1];
    for (unsigned t = 1, x = 1, y = 0; t < 25; t++) {
        const unsigned next_y = (2 * x + 3 * y) % 5;
        x = y;
        y = next_y;
        const uint64_t displaced = lanes[x + 5 * y];
        lanes[x + 5 * y] = rotate(moving, t * (t + 1) / 2);
        moving = displaced;
    }
}

static void chi(uint64_t lanes[25]) {
    for (uint64_t *row = lanes; row < lanes + 25; row += 5) {
        const uint64_t old[5] = {row[0], row[1], row[2], row[3], row[4]};
        for (unsigned x = 0; x < 5; x++)
            row[x] ^= ~old[(x + 1) % 5] & old[(x + 2) % 5];
    }
}

static void permute(uint64_t lanes[25]) {
    unsigned shift_register = 1; /* gives iota's constants, a bit at a time */
    for (unsigned round = 0; round < ROUNDS; round++) {
        theta(lanes);
        rho_and_pi(lanes);
        chi(lanes);
        for (unsigned j = 0; j < 7; j++) {
            lanes[0] ^= (uint64_t)(shift_register & 1) << ((1U << j) - 1);
            shift_register = shift_register << 1 ^ (shift_register >> 7) * 0x171;
        }
    }
}

static void add_byte(struct qn_keccak *keccak, unsigned place, uint8_t byte) {
    keccak->lanes[place / 8] ^= (uint64_t)byte << place % 8 * 8;
}

void qn_keccak_absorb(struct qn_keccak *keccak, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        add_byte(keccak, keccak->filled++, ((const uint8_t *)data)[i]);
        if (keccak->filled == RATE_BYTES) {
            permute(keccak->lanes);
            keccak->filled = 0;
        }
    }
}

void qn_keccak_finish(struct qn_keccak *keccak, uint8_t digest[QN_KECCAK_BYTES]) {
    add_byte(keccak, keccak->filled, 0x01);
    add_byte(keccak, RATE_BYTES - 1, 0x80);
    permute(keccak->lanes);
    for (unsigned i = 0; i < QN_KECCAK_BYTES; i++)
        digest[i] = (uint8_t)(keccak->lanes[i / 8] >> i % 8 * 8);
    *keccak = (struct qn_keccak){0};
}
