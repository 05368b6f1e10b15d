/* AES on bytes, SHA-256 and BLAKE3 as their standards have them, and UniversalHash on top. Constants are
 * derived. */
#include "tests/support/uhash.h"

#include "tests/support/testing.h"

#include <gmp.h>
#include <jansson.h>

static uint8_t substitute[256];
static uint32_t iv[8], constants[64];

static uint8_t times_two(uint8_t x) {
    return (uint8_t)(x << 1 ^ (x & 0x80 ? 0x1B : 0));
}

/* The first 32 bits of the fraction of a root. */
static uint32_t root_bits(const mpz_t number, unsigned long degree) {
    mpz_t root;
    mpz_init(root);
    mpz_mul_2exp(root, number, 32 * degree);
    mpz_root(root, root, degree);
    const uint32_t bits = (uint32_t)mpz_get_ui(root);
    mpz_clear(root);
    return bits;
}

__attribute__((constructor)) static void derive_constants(void) {
    uint8_t powers[255] = {1}; /* of 3, which generates the field */
    for (int k = 1; k < 255; k++)
        powers[k] = powers[k - 1] ^ times_two(powers[k - 1]);
    substitute[0] = 0x63;
    for (int k = 0; k < 255; k++) {
        const unsigned twice = powers[(255 - k) % 255] * 0x101U;
        substitute[powers[k]] = (uint8_t)(twice ^ twice >> 4 ^ twice >> 5 ^ twice >> 6 ^ twice >> 7 ^ 0x63);
    }
    mpz_t prime;
    mpz_init(prime);
    for (int k = 0; k < 64; k++) {
        mpz_nextprime(prime, prime);
        constants[k] = root_bits(prime, 3);
        if (k < 8)
            iv[k] = root_bits(prime, 2);
    }
    mpz_clear(prime);
}

static void aes_round(uint8_t *state, const uint8_t *key) {
    uint8_t s[16];
    for (int i = 0; i < 16; i++)
        s[i] = substitute[state[(i + 4 * (i % 4)) % 16]];
    for (int i = 0; i < 16; i++) {
        const uint8_t *column = s + i / 4 * 4, next = column[(i + 1) % 4];
        state[i] = times_two(s[i] ^ next) ^ next ^ column[(i + 2) % 4] ^ column[(i + 3) % 4] ^ key[i];
    }
}

static uint32_t rotate(uint32_t x, int bits) {
    return x >> bits | x << (32 - bits);
}

/* The words are as they lie in memory. */
static void sha256_compress(uint32_t *state, const uint32_t *block) {
    uint32_t w[64], v[8];
    for (int i = 0; i < 64; i++)
        w[i] = i < 16 ? __builtin_bswap32(block[i])
                      : w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) +
                            w[i - 7] + (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    for (int i = 0; i < 8; i++)
        v[i] = __builtin_bswap32(state[i]);
    for (int i = 0; i < 64; i++) {
        const uint32_t t1 = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                            ((v[4] & v[5]) ^ (~v[4] & v[6])) + constants[i] + w[i];
        const uint32_t t2 = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                            ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        for (int k = 7; k > 0; k--)
            v[k] = v[k - 1];
        v[4] += t1;
        v[0] = t1 + t2;
    }
    for (int i = 0; i < 8; i++)
        state[i] = __builtin_bswap32(__builtin_bswap32(state[i]) + v[i]);
}

static void blake3_compress(uint32_t *state, const uint32_t *block, const uint32_t *last_row) {
    static const int permutation[16] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    static const int places[8][4] = {{0, 4, 8, 12},  {1, 5, 9, 13},  {2, 6, 10, 14}, {3, 7, 11, 15},
                                     {0, 5, 10, 15}, {1, 6, 11, 12}, {2, 7, 8, 13},  {3, 4, 9, 14}};
    uint32_t v[16], m[16], before[16];
    memcpy(v, state, 32), memcpy(v + 8, iv, 16), memcpy(v + 12, last_row, 16), memcpy(m, block, 64);
    for (int round = 0; round < 7; round++) {
        for (int i = 0; i < 16; i++) {
            const int a = places[i / 2][0], b = places[i / 2][1], c = places[i / 2][2], d = places[i / 2][3];
            v[a] += v[b] + m[i];
            v[d] = rotate(v[d] ^ v[a], i % 2 ? 8 : 16);
            v[c] += v[d];
            v[b] = rotate(v[b] ^ v[c], i % 2 ? 7 : 12);
        }
        memcpy(before, m, sizeof m);
        for (int i = 0; i < 16; i++)
            m[i] = before[permutation[i]];
    }
    for (int i = 0; i < 8; i++)
        state[i] = v[i] ^ v[i + 8];
}

/* The subtree whose first chunk has this number. */
static void blake3(uint32_t *value, const uint8_t *data, size_t bytes, size_t chunk, bool is_root) {
    enum { START = 1, END = 2, PARENT = 4, ROOT = 8 };
    const uint32_t root = is_root ? ROOT : 0;
    memcpy(value, iv, sizeof iv);
    if (bytes > 1024) {
        size_t left = 1024;
        while (2 * left < bytes)
            left *= 2;
        uint32_t children[16];
        blake3(children, data, left, chunk, false);
        blake3(children + 8, data + left, bytes - left, chunk + left / 1024, false);
        blake3_compress(value, children, (uint32_t[]){0, 0, 64, PARENT | root});
        return;
    }
    for (size_t at = 0; at < bytes; at += 64) {
        const bool last = bytes - at <= 64;
        const uint32_t length = last ? (uint32_t)(bytes - at) : 64;
        uint32_t block[16] = {0};
        memcpy(block, data + at, length);
        blake3_compress(value, block,
                        (uint32_t[]){(uint32_t)chunk, 0, length, (at ? 0 : START) | (last ? END | root : 0)});
    }
}

static void fill_0_4(uint32_t (*pad)[16], uint32_t blocks, const uint32_t *seed) {
    uint8_t s[16];
    memcpy(s, seed + 4, sizeof s);
    for (uint32_t b = 0; b <= blocks; b++) {
        for (int k = 0; k < 4; k++)
            aes_round(s, (const uint8_t *)seed);
        if (b < blocks)
            memcpy(pad[b], s, 16), memcpy(pad[b] + 8, s, 16);
        if (b > 0)
            memcpy(pad[b - 1] + 4, s, 16), memcpy(pad[b - 1] + 12, s, 16);
    }
}

static void fill_0_5_1(uint32_t (*pad)[16], uint32_t blocks, const uint32_t *seed) {
    uint8_t keys[64], s[16], constant = 1;
    memcpy(keys, seed, 16), memcpy(s, seed + 4, sizeof s);
    for (int i = 16; i < 64; i++) {
        keys[i] = keys[i - 16] ^ (i % 16 < 4 ? substitute[keys[i / 4 * 4 - 4 + (i + 1) % 4]] : keys[i - 4]);
        if (i % 16 == 0)
            keys[i] ^= constant, constant = times_two(constant);
    }
    for (size_t quad = 0; quad < 4 * (size_t)blocks; quad++) {
        for (size_t k = 0; k < 4; k++)
            aes_round(s, keys + 16 * k);
        memcpy(pad[quad / 4] + quad % 4 * 4, s, 16);
    }
}

static void mix(uint32_t *state, uint32_t (*pad)[16], uint32_t blocks, uint32_t rounds, uint64_t start) {
    for (uint64_t r = 0; r < rounds; r++) {
        uint64_t w[2];
        memcpy(w, state, sizeof w);
        uint32_t *block = pad[(w[0] ^ w[1] ^ (r << 13 | r >> 51) ^ r * 0x517CC1B727220A95) % blocks];
        const uint64_t function = (start + r + 1) % 3;
        for (int k = 0; k < 4 && function == 0; k++) {
            aes_round((uint8_t *)state, (const uint8_t *)block + 16 * k);
            aes_round((uint8_t *)state + 16, (const uint8_t *)block + 16 * ((k + 2) % 4));
        }
        if (function == 1)
            sha256_compress(state, block);
        if (function == 2)
            blake3_compress(state, block, iv + 4);
        memcpy(block, state, 32);
    }
}

quern_uhash_digest plain_uhash(quern_uhash_revision revision, const uint8_t *header, size_t bytes,
                               uint64_t nonce, uint32_t blocks, uint32_t rounds) {
    static uint8_t message[QUERN_UHASH_MAX_HEADER_BYTES + sizeof nonce];
    static uint32_t pad[8192][16];
    uint32_t sum[16] = {[8] = 0x80, [15] = 0x00010000}; /* padded for SHA-256 */
    uint32_t state[8], outer[8];
    memcpy(message, header, bytes);
    for (uint64_t c = 0; c < 4; c++) {
        const uint64_t suffix = nonce ^ c * 0x9E3779B97F4A7C15;
        memcpy(message + bytes, &suffix, sizeof suffix);
        blake3(state, message, bytes + sizeof suffix, 0, true);
        (revision == QUERN_UHASH_0_4 ? fill_0_4 : fill_0_5_1)(pad, blocks, state);
        mix(state, pad, blocks, rounds, (nonce + c) % 3);
        for (int i = 0; i < 8; i++)
            sum[i] ^= state[i];
    }
    for (int i = 0; i < 8; i++)
        state[i] = __builtin_bswap32(iv[i]);
    sha256_compress(state, sum);
    blake3(outer, (const uint8_t *)state, sizeof state, 0, true);
    quern_uhash_digest hash;
    memcpy(&hash, outer, sizeof hash);
    return hash;
}

static size_t read_bytes(const json_t *entry, const char *key, uint8_t *to, size_t capacity) {
    const char *hex = json_string_value(json_object_get(entry, key));
    const size_t count = strlen(hex) / 2;
    assert_true(count <= capacity);
    for (size_t i = 0; i < count; i++)
        to[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    return count;
}

static uint64_t read_number(const json_t *entry, const char *key) {
    const char *digits = json_string_value(json_object_get(entry, key));
    return digits ? strtoull(digits, NULL, 10) : 0;
}

bool read_uhash_answer(quern_uhash_revision revision, const char *kind, size_t index,
                       struct uhash_answer *answer) {
    json_t *all = json_load_file(revision == QUERN_UHASH_0_4 ? FIXTURES "/uhash/answers.json"
                                                             : FIXTURES "/uhash/answers-0.5.1.json",
                                 0, NULL);
    const json_t *entry = json_array_get(json_object_get(all, kind), index);
    assert_true(entry || index > 0);
    if (entry) {
        answer->bytes = read_bytes(entry, "header", answer->header, sizeof answer->header);
        read_bytes(entry, "hash", answer->hash.bytes, sizeof answer->hash);
        answer->nonce = read_number(entry, "nonce");
        answer->start = read_number(entry, "start");
        answer->difficulty = (unsigned)json_integer_value(json_object_get(entry, "difficulty"));
    }
    json_decref(all);
    return entry != NULL;
}
