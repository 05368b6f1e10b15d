/* Reads and writes bellman's uncompressed points. */
#include "workloads/fflonk/files/bellman.h"

#include "formats/words.h"
#include "quern/bn254/pairing.h"

static const uint8_t infinity[sizeof(quern_g1)] = {0x40};
static const quern_g1 zeros;

static bool read_fq(quern_fq *x, const uint8_t *word) {
    uint64_t integer[4];
    qn_word_to_integer(integer, word);
    return qn_fq_from_integer(x, integer) == QUERN_OK;
}

bool qn_bellman_read_g1(quern_g1 *point, const uint8_t bytes[sizeof(quern_g1)]) {
    *point = zeros;
    return memcmp(bytes, infinity, sizeof infinity) == 0 ||
           (read_fq(&point->x, bytes) && read_fq(&point->y, bytes + QN_WORD_BYTES) &&
            memcmp(point, &zeros, sizeof zeros) != 0 && quern_g1_is_valid(*point));
}

/* Converts a point's four words in place. False unless each is below the prime. */
static bool decode_g2(quern_g2 *point) {
    uint8_t words[4][QN_WORD_BYTES];
    memcpy(words, point, sizeof words);
    return read_fq(&point->x[1], words[0]) && read_fq(&point->x[0], words[1]) &&
           read_fq(&point->y[1], words[2]) && read_fq(&point->y[0], words[3]);
}

quern_status qn_bellman_read_g2s(struct qn_input *input, bool as_words, quern_g2 *tau_g2) {
    const quern_g2 generator = quern_g2_generator();
    quern_g2 points[2];
    QN_TRY(qn_input_read(input, points, sizeof points));
    QN_REQUIRE(!input->overrun, "the file is cut short: it ends in its G2 points");
    QN_REQUIRE((!as_words || decode_g2(&points[0])) && memcmp(points, &generator, sizeof generator) == 0,
               "the first G2 point is not BN254's generator");
    QN_REQUIRE(!as_words || (decode_g2(&points[1]) && quern_g2_is_valid(points[1])),
               "the second G2 point is off the curve or outside the subgroup");
    *tau_g2 = points[1];
    return QUERN_OK;
}

quern_status qn_bellman_read_count(struct qn_input *input, size_t bytes, uint64_t *count) {
    uint64_t stored = 0;
    const quern_status status = qn_input_read(input, (char *)&stored + sizeof stored - bytes, bytes);
    *count = be64toh(stored);
    return status;
}

static void put_fq(struct qn_output *output, quern_fq x) {
    uint8_t word[QN_WORD_BYTES];
    qn_word_of_fq(word, x);
    qn_output_write(output, word, sizeof word);
}

void qn_bellman_put_g1(struct qn_output *output, quern_g1 point) {
    if (memcmp(&point, &zeros, sizeof zeros) == 0) {
        qn_output_write(output, infinity, sizeof infinity);
    } else {
        put_fq(output, point.x);
        put_fq(output, point.y);
    }
}

void qn_bellman_put_g2s(struct qn_output *output, quern_g2 tau_g2) {
    const quern_g2 points[2] = {quern_g2_generator(), tau_g2};
    for (const quern_g2 *point = points; point < points + 2; point++) {
        put_fq(output, point->x[1]);
        put_fq(output, point->x[0]);
        put_fq(output, point->y[1]);
        put_fq(output, point->y[0]);
    }
}
