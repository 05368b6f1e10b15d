/* The known-answer tests of trees, grinding and chains. The inputs and answers are cases of
 * tests/fixtures/circle/merkle.json, which Stwo made. */
#include "quern/circle/hash.h"
#include "runtime/buffer.h"
#include "support/random.h"
#include "workloads/circle/merkle.h"

enum { WORDS = 1024, HALF_BYTES = WORDS * sizeof(u32) }; /* the buffer has inputs, and then outputs */

static void draw_words(uint32_t *words, size_t count, uint64_t seed) {
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)(qn_splitmix64(&seed) >> 33) % QUERN_M31_P;
}

/* The answer is FNV-1a over the slice's words. */
static quern_status expect_digest(quern_slice slice, uint64_t answer, const char *what) {
    uint32_t words[WORDS];
    uint64_t digest = 0xCBF29CE484222325;
    QN_TRY(quern_buffer_read(slice.buffer, slice.offset, words, slice.bytes, NULL));
    for (size_t i = 0; i < slice.bytes / sizeof *words; i++)
        digest = (digest ^ words[i]) * 0x100000001B3;
    return digest == answer ? QUERN_OK : qn_fail(QUERN_MISMATCH, "a known %s came out wrong", what);
}

/* One column of 32 rows and 16 of 2, so that the leaves take two stages. */
static quern_status try_hasher(quern_buffer *buffer, quern_hasher hasher, uint64_t tree_digest,
                               uint64_t nonce) {
    enum { COLUMNS = 17, ROWS = 32 };
    uint32_t words[COLUMNS][ROWS];
    quern_slice columns[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        draw_words(words[c], ROWS, c);
        columns[c] = (quern_slice){buffer, c * sizeof words[c], (c ? 2 : ROWS) * sizeof(u32)};
    }
    const uint64_t layer_bytes = ROWS * QN_HASH_BYTES;
    const quern_slice tree = {buffer, HALF_BYTES, 2 * layer_bytes};
    QN_TRY(quern_buffer_write(buffer, 0, words, sizeof words, NULL));
    QN_TRY(quern_merkle_tree(hasher, tree, columns, COLUMNS));
    QN_TRY(quern_buffer_fill(buffer, HALF_BYTES + layer_bytes / 2, 0, layer_bytes / 2, NULL));
    QN_TRY(quern_merkle_next_layer(hasher,
                                   (quern_slice){buffer, HALF_BYTES + layer_bytes / 2, layer_bytes / 2},
                                   (quern_slice){buffer, HALF_BYTES + layer_bytes, layer_bytes}));
    QN_TRY(expect_digest(tree, tree_digest, "Merkle tree"));
    uint64_t found = 0;
    QN_TRY(quern_grind(qn_buffer_context(buffer), hasher, &(quern_hash){{0}}, 4, &found));
    return found == nonce ? QUERN_OK : qn_fail(QUERN_MISMATCH, "a known proof of work came out wrong");
}

static quern_status try_blake2s(quern_buffer *buffer) {
    QN_TRY(try_hasher(buffer, QUERN_BLAKE2S, 0xFC9A1FD5CDA5A8F8, 11));
    return try_hasher(buffer, QUERN_BLAKE2S_M31, 0x125B62D68BB949E0, 12);
}

static quern_status try_poseidon252(quern_buffer *buffer) {
    enum { SEGMENTS = 37, CHUNK = 3, LENGTH = 70 };
    QN_TRY(try_hasher(buffer, QUERN_POSEIDON252, 0xBC307C68CD396CED, 18));
    uint32_t words[LENGTH];
    quern_segment segments[SEGMENTS];
    draw_words(words, LENGTH, CHUNK);
    for (size_t i = 0; i < SEGMENTS; i++)
        segments[i] = (quern_segment){i, 5 * i % 31};
    const quern_slice hashes = {buffer, HALF_BYTES, SEGMENTS * QN_HASH_BYTES};
    QN_TRY(quern_buffer_write(buffer, 0, words, sizeof words, NULL));
    QN_TRY(quern_poseidon252_chains(hashes, (quern_slice){buffer, 0, sizeof words}, QUERN_CHAIN_M31, segments,
                                    SEGMENTS, CHUNK));
    return expect_digest(hashes, 0x5ADFA52935C07B51, "hash chain");
}

/* Word i of the layer is i. The packed columns are read at leaves 1 and 6 of a taller tree. */
static quern_status try_moves(quern_buffer *buffer) {
    uint32_t words[64], values[16][2];
    quern_secure_column layer;
    quern_slice packed[16];
    for (uint32_t i = 0; i < 64; i++) {
        words[i] = i;
        layer.coordinates[i % 4] = (quern_slice){buffer, i % 4 * sizeof words / 4, sizeof words / 4};
        packed[i % 16] = (quern_slice){buffer, HALF_BYTES + i % 16 * sizeof words / 16, sizeof words / 16};
    }
    QN_TRY(quern_buffer_write(buffer, 0, words, sizeof words, NULL));
    QN_TRY(quern_merkle_pack(packed, &layer));
    QN_TRY(quern_merkle_read_rows(values[0], packed, 16, 3, (const uint64_t[]){1, 6}, 2));
    for (uint32_t k = 0; k < 16; k++)
        if (values[k][0] != 16 * (k % 4) + 4 + k / 4 || values[k][1] != values[k][0] + 4)
            return qn_fail(QUERN_MISMATCH, "known rows were packed or read wrongly");
    return QUERN_OK;
}

quern_status qn_blake2s_known_answers(quern_context *context) {
    return qn_with_buffer(context, 2 * (uint64_t)HALF_BYTES, try_blake2s);
}

quern_status qn_poseidon252_known_answers(quern_context *context) {
    return qn_with_buffer(context, 2 * (uint64_t)HALF_BYTES, try_poseidon252);
}

quern_status qn_merkle_move_known_answers(quern_context *context) {
    return qn_with_buffer(context, 2 * (uint64_t)HALF_BYTES, try_moves);
}
