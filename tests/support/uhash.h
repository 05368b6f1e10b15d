/* UniversalHash written plainly from its definition, with no code of the library's. */
#ifndef QN_TESTS_UHASH_H
#define QN_TESTS_UHASH_H

#include "quern/uhash.h"

/* The function proper has 8,192 blocks and 12,288 rounds. */
quern_uhash_digest plain_uhash(quern_uhash_revision revision, const uint8_t *header, size_t bytes,
                               uint64_t nonce, uint32_t blocks, uint32_t rounds);

/* An entry of tests/fixtures/uhash/answers.json or answers-0.5.1.json, which uhash-core computed. */
struct uhash_answer {
    uint8_t header[4096];
    size_t bytes;
    uint64_t nonce, start;
    unsigned difficulty;
    quern_uhash_digest hash;
};

/* `kind` is "hash" or "search". False past the last. */
bool read_uhash_answer(quern_uhash_revision revision, const char *kind, size_t index,
                       struct uhash_answer *answer);

#endif
