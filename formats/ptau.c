/* Reads a ptau file. Of its sections, only the header, the G1 powers and tau in G2 are needed. */
#include "formats/ptau.h"

#include "formats/iden3.h"
#include "support/bits.h"

enum { PTAU_HEADER = 1, PTAU_G1, PTAU_G2 };

quern_status qn_ptau_load(struct qn_input *input, struct qn_threads *threads, const char *path, uint32_t rows,
                          struct qn_powers *powers) {
    struct qn_iden3 ptau;
    struct qn_cursor header, g1, g2;
    const struct qn_pairing_curve *curve = &qn_bn254;
    QN_TRY(qn_input_open(input, path, QN_REGULAR_FILE));
    QN_TRY(qn_iden3_scan(&ptau, input, QN_PTAU));
    QN_TRY(qn_section_load(&ptau, NULL, PTAU_HEADER, QN_HEADER_BYTES, &header));
    QN_TRY(qn_take_field(&header, QN_FQ, &curve));
    const uint64_t count = ptau.sections[PTAU_G1].bytes / sizeof(quern_g1);
    /* A ptau of power p has 2^(p + 1) - 1 points. */
    QN_REQUIRE(count >= powers->count,
               "the ptau is too small: the circuit's %u rows need one of power %u (%" PRIu64
               " points), and it has %" PRIu64 " points",
               rows, qn_log2(powers->count), powers->count, count);
    QN_TRY(qn_section_load(&ptau, NULL, PTAU_G2, 2 * sizeof(quern_g2), &g2));
    qn_skip(&g2, 1, sizeof(quern_g2));
    qn_take(&g2, &powers->tau_g2, sizeof powers->tau_g2);
    QN_REQUIRE(!g2.overrun, "the file lacks the G2 points of section %d", PTAU_G2);
    QN_TRY(qn_section_load(&ptau, threads, PTAU_G1, powers->count * sizeof(quern_g1), &g1));
    powers->points = (void *)g1.at;
    return QUERN_OK;
}
