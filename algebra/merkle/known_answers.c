/* The known-answer test of the reads. Each hash's instance has its own test of trees and grinding. */
#include "algebra/merkle/parts.h"

#include <string.h>

/* Word i of the buffer is i. Two columns of it are read at leaves 1 and 6 of a tree of 8. */
static quern_status try_reads(quern_buffer *buffer) {
    const uint32_t words[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, answers[4] = {1, 6, 9, 10};
    const quern_slice columns[2] = {{buffer, 0, 32}, {buffer, 32, 16}};
    uint32_t values[4];
    QN_TRY(quern_buffer_write(buffer, 0, words, sizeof words, NULL));
    QN_TRY(qn_merkle_read_rows(1, values, columns, 2, 3, (const uint64_t[]){1, 6}, 2));
    return memcmp(values, answers, sizeof values) ? qn_fail(QUERN_MISMATCH, "known rows were read wrongly")
                                                  : QUERN_OK;
}

quern_status qn_merkle_read_known_answers(quern_context *context) {
    return qn_with_buffer(context, 12 * sizeof(uint32_t), try_reads);
}
