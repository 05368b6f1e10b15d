/* What the tests of Groth16 share: the fixtures in memory, and one proof from a zkey and a witness. */
#ifndef QN_TESTS_GROTH16_INPUTS_H
#define QN_TESTS_GROTH16_INPUTS_H

#include "quern/groth16.h"
#include "support/bits.h"
#include "support/error.h"
#include "tests/support/bytes.h"
#include "tests/support/testing.h"

#include <stdio.h>

#define GROTH16 FIXTURES "/groth16/"

enum { MOST_PUBLICS = 8 };

static inline quern_input input_of(struct bytes bytes) {
    return (quern_input){.data = bytes.at, .bytes = bytes.count};
}

static inline struct bytes fixture(const char *circuit, const char *file) {
    char path[1024];
    snprintf(path, sizeof path, GROTH16 "%s/%s", circuit, file);
    return read_bytes(path);
}

/* The start of a section in one of iden3's files. */
static inline uint8_t *section_of(quern_input file, uint32_t id) {
    uint8_t *at = (uint8_t *)file.data + 12;
    for (uint64_t bytes; memcmp(at, &id, sizeof id) != 0; at += 12 + bytes)
        memcpy(&bytes, at + 4, sizeof bytes);
    return at + 12;
}

struct claim {
    quern_groth16_signal publics[MOST_PUBLICS];
    quern_groth16_proof proof;
};

/* In a team, this is collective. */
static inline quern_status prove_files(quern_context *context, quern_input zkey_input, quern_input wtns_input,
                                       quern_groth16_use use, struct claim *claim) {
    quern_groth16_zkey *zkey;
    quern_groth16_wtns *wtns = NULL;
    quern_groth16_key *key = NULL;
    quern_groth16_witness witness;
    memset(claim, 0, sizeof *claim);
    QN_TRY(quern_groth16_zkey_open(zkey_input, &zkey));
    quern_status status = quern_groth16_wtns_open(wtns_input, quern_groth16_zkey_vkey(zkey), &witness, &wtns);
    if (status == QUERN_OK)
        status = quern_groth16_key_create_shared(context, zkey, use, &key);
    quern_groth16_zkey_close(zkey);
    if (status == QUERN_OK)
        status = quern_groth16_prove(key, &witness, claim->publics, &claim->proof);
    quern_groth16_key_destroy(key);
    quern_groth16_wtns_close(wtns);
    return status;
}

#endif
