/* The known-answer tests that a device passes before it runs the circle's calls. */
#include "workloads/circle/known_answers.h"

#include "quern/circle.h"
#include "runtime/buffer.h"
#include "support/bits.h"
#include "support/random.h"

#include <inttypes.h>
#include <string.h>

/* Each test has a buffer of so many words. */
enum { WORDS = 1 << 13, BUFFER_BYTES = WORDS * sizeof(uint32_t), HALF_BYTES = BUFFER_BYTES / 2 };

static quern_slice words_of(quern_buffer *buffer, uint64_t first, uint64_t count) {
    return (quern_slice){buffer, first * sizeof(uint32_t), count * sizeof(uint32_t)};
}

static quern_secure_column secure_column_of(quern_buffer *buffer, uint64_t first, uint64_t rows) {
    return (quern_secure_column){{words_of(buffer, first, rows), words_of(buffer, first + rows, rows),
                                  words_of(buffer, first + 2 * rows, rows),
                                  words_of(buffer, first + 3 * rows, rows)}};
}

/* Fills a slice with seeded elements of M31. */
static quern_status fill_slice(quern_slice slice, uint64_t seed) {
    uint32_t words[WORDS];
    for (size_t i = 0; i < slice.bytes / sizeof *words; i++)
        words[i] = (uint32_t)(qn_splitmix64(&seed) >> 33) % QUERN_M31_P;
    return quern_buffer_write(slice.buffer, slice.offset, words, slice.bytes, NULL);
}

/* The answer is FNV-1a over the slice's words. */
static quern_status expect_digest(quern_slice slice, uint64_t answer, const char *what) {
    uint32_t words[WORDS];
    uint64_t digest = 0xCBF29CE484222325;
    QN_TRY(quern_buffer_read(slice.buffer, slice.offset, words, slice.bytes, NULL));
    for (size_t i = 0; i < slice.bytes / sizeof *words; i++)
        digest = (digest ^ words[i]) * 0x100000001B3;
    if (digest != answer)
        return qn_fail(QUERN_MISMATCH, "a known %s gave the digest 0x%016" PRIX64 ", not 0x%016" PRIX64, what,
                       digest, answer);
    return QUERN_OK;
}

/* The digests of the next five tests come from a build that agrees with Stwo in tests/circle/. */

/* Each step is one to one, so an error in any word of any step reaches the end. The short column takes the
 * kernel for small transforms. */
static quern_status try_fft(quern_buffer *words) {
    const quern_slice columns[] = {qn_whole(words), words_of(words, 0, 8)};
    QN_TRY(fill_slice(qn_whole(words), 0));
    for (const quern_slice *column = columns; column < columns + QN_COUNT(columns); column++) {
        QN_TRY(quern_circle_evaluate(column, column, 1, 1));
        QN_TRY(quern_bit_reverse(column, 1, sizeof(uint32_t)));
        QN_TRY(quern_circle_interpolate(column, column, 1, 0, 1));
    }
    return expect_digest(qn_whole(words), 0xBA04FE782F3EDAAD, "circle FFT");
}

static quern_status try_field(quern_buffer *words) {
    const quern_qm31 constant = {{QUERN_M31_P - 1, 2, 3, 1 << 30}};
    const quern_slice a = words_of(words, 0, 400), b = words_of(words, 400, 400),
                      c = words_of(words, 800, 400);
    const quern_secure_column columns = secure_column_of(words, 1200, 100);
    QN_TRY(fill_slice(qn_whole(words), 0));
    QN_TRY(quern_qm31_powers(c, constant));
    for (unsigned field = QUERN_M31; field <= QUERN_QM31; field *= 2) {
        QN_TRY(quern_field_multiply((quern_field)field, a, a, b));
        QN_TRY(quern_field_invert((quern_field)field, a, a));
    }
    QN_TRY(quern_field_add(QUERN_M31, a, a, c));
    QN_TRY(quern_field_scale(QUERN_QM31, a, a, constant));
    QN_TRY(quern_qm31_from_columns(c, &columns));
    QN_TRY(quern_field_subtract(QUERN_M31, a, a, c));
    QN_TRY(quern_qm31_to_columns(&columns, a));
    return expect_digest(qn_whole(words), 0xC3C77DF7DA469CDA, "field computation");
}

static quern_status try_fri(quern_buffer *words) {
    const quern_secure_column large = secure_column_of(words, 0, 512),
                              middle = secure_column_of(words, 2048, 256),
                              small = secure_column_of(words, 3072, 4);
    quern_slice packed[16];
    for (uint64_t k = 0; k < 16; k++)
        packed[k] = words_of(words, 4096 + 64 * k, 64);
    quern_qm31 lambda;
    QN_TRY(fill_slice(qn_whole(words), 0));
    QN_TRY(quern_fri_decompose(&large, &lambda, &large));
    QN_TRY(quern_fri_fold_circle(&middle, &large, lambda));
    QN_TRY(quern_merkle_pack(packed, &middle));
    QN_TRY(quern_fri_fold_line(&small, &middle, lambda));
    return expect_digest(qn_whole(words), 0x341F3A9746A3A00D, "FRI layer");
}

static quern_status try_point(quern_buffer *words) {
    const quern_circle_point point = {{{QUERN_M31_P - 1, 2, 3, 1 << 30}}, {{5, 1 << 29, 7, QUERN_M31_P - 2}}};
    const quern_slice whole = words_of(words, 0, WORDS), weights = words_of(words, 1024, 512);
    const quern_slice columns[] = {words_of(words, 0, 128), words_of(words, 256, 128)};
    quern_qm31 values[5];
    QN_TRY(fill_slice(qn_whole(words), 0));
    QN_TRY(quern_circle_evaluate_at(values, &whole, 1, &point));
    QN_TRY(quern_circle_evaluate_at(values + 1, columns, 2, &point));
    QN_TRY(quern_circle_weights(weights, &point));
    QN_TRY(quern_circle_evaluate_weighted(values + 3, columns, 2, weights));
    QN_TRY(quern_buffer_write(words, 0, values, sizeof values, NULL));
    return expect_digest(qn_whole(words), 0x1D30B845A7F1DE2F, "evaluation at a point");
}

static quern_status try_quotient(quern_buffer *words) {
    const quern_qm31 a = {{QUERN_M31_P - 1, 2, 3, 1 << 30}}, b = {{5, 1 << 29, 7, QUERN_M31_P - 2}};
    const quern_slice columns[] = {words_of(words, 0, 256), words_of(words, 256, 256)};
    const quern_sample samples[] = {{0, a, b}, {1, b, a}, {0, b, b}, {1, a, a}, {1, a, b}};
    const quern_sample_batch batches[] = {{{a, b}, samples, 5}, {{b, a}, samples, 1}};
    quern_numerator numerators[] = {{.column = secure_column_of(words, 512, 128)},
                                    {.column = secure_column_of(words, 1024, 8)}};
    const quern_secure_column out = secure_column_of(words, 2048, 128);
    QN_TRY(fill_slice(qn_whole(words), 0));
    for (size_t k = 0; k < 2; k++)
        QN_TRY(quern_quotient_numerators(numerators + k, batches + k, 1, columns, 2));
    QN_TRY(quern_quotient_combine(&out, numerators, 2, 1));
    QN_TRY(quern_secure_accumulate(&out, &numerators[1].column, 1));
    return expect_digest(qn_whole(words), 0xCF0A9C15FFD8D1FF, "quotient");
}

/* Each kernel feeds the next, and the last one's sums were worked out from the definitions. */
static quern_status try_mle(quern_buffer *buffer) {
    enum { VARIABLES = 9, BYTES = sizeof(quern_qm31) << VARIABLES };
    static const quern_qm31 answers[2] = {{{0x132CEB78, 0x1DDA2C2A, 0x212FD1AF, 0x1C421E4B}},
                                          {{0x208828BA, 0x236FDF1A, 0x6BC463B5, 0x385D75E6}}};
    const quern_qm31 x = {{QUERN_M31_P - 1, 2, QUERN_M31_P - 3, 0x12345678}};
    quern_qm31 y[VARIABLES], sums[2];
    for (uint32_t k = 0; k < VARIABLES; k++)
        y[k] = (quern_qm31){{QUERN_M31_P - 1 - k, k * k, 0x40000000 + k, 7}};
    const uint64_t half = BYTES / 2;
    const quern_gkr_layer first = {QUERN_GKR_LOGUP_GENERIC, {buffer, 0, BYTES}, {buffer, BYTES, BYTES}},
                          next = {QUERN_GKR_LOGUP_GENERIC,
                                  {buffer, 4 * half, half},
                                  {buffer, 5 * half, half}},
                          folded = {QUERN_GKR_LOGUP_GENERIC,
                                    {buffer, 4 * half, half / 2},
                                    {buffer, 5 * half, half / 2}};
    QN_TRY(quern_mle_eq_table(first.values, y, VARIABLES, x));
    QN_TRY(quern_mle_fold_base(first.numerators, (quern_slice){buffer, 0, half}, x));
    QN_TRY(quern_gkr_next_layer(&next, &first));
    QN_TRY(quern_mle_fold(folded.values, next.values, x));
    QN_TRY(quern_mle_fold(folded.numerators, next.numerators, x));
    QN_TRY(quern_gkr_round_sums(sums, &folded, first.values, x));
    if (memcmp(sums, answers, sizeof sums) != 0)
        return qn_fail(QUERN_MISMATCH, "a GKR round on known numbers came out wrong");
    return QUERN_OK;
}

/* On a domain of 4 points the trace's vanishing polynomial is x, which is 2^15 in rows 0 and 1 and its
 * negation in the others, so its inverse is 2^16. The next step of the trace from row r is row r ^ 2. */
static quern_status try_air(quern_buffer *buffer) {
    static const quern_air_step steps[] = {{QUERN_AIR_COLUMN, 0, 0},    {QUERN_AIR_COLUMN, 0, 1},
                                           {QUERN_AIR_CONSTANT, 3, 0},  {QUERN_AIR_MULTIPLY, 0, 1},
                                           {QUERN_AIR_ADD, 3, 2},       {QUERN_AIR_SUBTRACT, 4, 0},
                                           {QUERN_AIR_CONSTRAINT, 5, 0}};
    static const quern_qm31 weight = {{1, 2, 3, 4}};
    uint32_t words[20] = {[16] = 5, 6, 7, 8};
    const quern_secure_column sum = {{{buffer, 0, 16}, {buffer, 16, 16}, {buffer, 32, 16}, {buffer, 48, 16}}};
    QN_TRY(quern_buffer_write(buffer, 0, words, sizeof words, NULL));
    QN_TRY(quern_air_accumulate(&sum, &(quern_air){steps, QN_COUNT(steps), &weight, 1, 1},
                                &(quern_slice){buffer, 64, 16}, 1, 0));
    QN_TRY(quern_buffer_read(buffer, 0, words, sizeof words, NULL));
    for (unsigned i = 0; i < 16; i++) {
        const uint32_t row = i % 4,
                       value = ((5 + row) * (5 + (row ^ 2)) + 3 - (5 + row)) * weight.c[i / 4] << 16;
        if (words[i] != (row < 2 ? value : QUERN_M31_P - value))
            return qn_fail(QUERN_MISMATCH, "the constraints of an AIR came out wrong");
    }
    return QUERN_OK;
}

/* Three fractions in two batches, on 32 rows; then their constraints, on other words. The digest comes from a
 * build that passes tests/circle/test_logup.c. */
static quern_status try_logup(quern_buffer *buffer) {
    enum { LOG_ROWS = 5, ROWS = 1 << LOG_ROWS, LONG = 2 * ROWS, RESULTS = 4 * LONG + 8 * ROWS };
    static const quern_air_step steps[] = {{QUERN_AIR_COLUMN, 0, 0}, {QUERN_AIR_COLUMN, 0, 1}};
    static const quern_logup_term terms[] = {{0, {{1, 2, 3, 4}}}, {1, {{5, 6, 7, 8}}}};
    static const quern_logup_fraction fractions[] = {{{NULL, 0, {{9}}}, {terms, 2, {{1, 1, 2, 3}}}, 0},
                                                     {{terms, 1, {{0}}}, {terms + 1, 1, {{5, 8, 1, 3}}}, 0},
                                                     {{NULL, 0, {{1}}}, {terms, 1, {{2, 7, 1, 8}}}, 1}};
    const quern_logup logup = {steps, QN_COUNT(steps), fractions, QN_COUNT(fractions), LOG_ROWS};
    const quern_secure_column sum = secure_column_of(buffer, 0, LONG),
                              written[] = {secure_column_of(buffer, RESULTS - 8 * ROWS, ROWS),
                                           secure_column_of(buffer, RESULTS - 4 * ROWS, ROWS)},
                              committed[] = {secure_column_of(buffer, RESULTS, LONG),
                                             secure_column_of(buffer, RESULTS + 4 * LONG, LONG)};
    const quern_slice column = words_of(buffer, RESULTS, ROWS);
    quern_qm31 claimed_sum;
    QN_TRY(fill_slice(words_of(buffer, 0, RESULTS + 8 * LONG), 1));
    QN_TRY(quern_logup_trace(written, &claimed_sum, &logup, &column, 1));
    QN_TRY(quern_logup_accumulate(&sum, &logup, committed, (quern_qm31[]){terms[0].weight, terms[1].weight},
                                  claimed_sum, committed->coordinates, 1, 0));
    return expect_digest(words_of(buffer, 0, RESULTS), 0xAC52969363DEB53A, "interaction trace");
}

/* The hashes' inputs and answers are cases of tests/fixtures/circle/merkle.json, which Stwo made. The tree
 * has one column of 32 rows and 16 of 2, so that the leaves take two stages. */
static quern_status try_hasher(quern_buffer *buffer, quern_hasher hasher, uint64_t tree_digest,
                               uint64_t nonce) {
    enum { COLUMNS = 17, ROWS = 32 };
    quern_slice columns[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        columns[c] = words_of(buffer, c * ROWS, c ? 2 : ROWS);
        QN_TRY(fill_slice(columns[c], c));
    }
    const uint64_t layer_bytes = ROWS * sizeof(quern_hash);
    const quern_slice tree = {buffer, HALF_BYTES, 2 * layer_bytes};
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
    const quern_slice input = words_of(buffer, 0, LENGTH);
    quern_segment segments[SEGMENTS];
    for (size_t i = 0; i < SEGMENTS; i++)
        segments[i] = (quern_segment){i, 5 * i % 31};
    const quern_slice hashes = {buffer, HALF_BYTES, SEGMENTS * sizeof(quern_hash)};
    QN_TRY(fill_slice(input, CHUNK));
    QN_TRY(quern_poseidon252_chains(hashes, input, QUERN_CHAIN_M31, segments, SEGMENTS, CHUNK));
    return expect_digest(hashes, 0x5ADFA52935C07B51, "hash chain");
}

#define DEFINE_TEST(name, calls)                                                                             \
    quern_status qn_##name##_known_answers(quern_context *context) {                                         \
        return qn_with_buffer(context, BUFFER_BYTES, calls);                                                 \
    }

DEFINE_TEST(circle_fft, try_fft)
DEFINE_TEST(circle_field, try_field)
DEFINE_TEST(circle_fri, try_fri)
DEFINE_TEST(circle_point, try_point)
DEFINE_TEST(circle_quotient, try_quotient)
DEFINE_TEST(circle_mle, try_mle)
DEFINE_TEST(circle_air, try_air)
DEFINE_TEST(circle_logup, try_logup)
DEFINE_TEST(blake2s, try_blake2s)
DEFINE_TEST(poseidon252, try_poseidon252)
