/* The Fiat-Shamir transcripts. snarkjs hashes what came since its last challenge, and starts the next message
 * with that challenge. ZKsync keeps two states, and hashes them anew with each number. */
#include "workloads/fflonk/transcript.h"

#include "formats/words.h"

/* ZKsync's hash: of a tag, both states, and the data. */
static void hash_states(const struct qn_transcript *transcript, uint32_t tag, const void *data, size_t bytes,
                        uint8_t digest[QN_KECCAK_BYTES]) {
    struct qn_keccak keccak = {0};
    tag = htobe32(tag);
    qn_keccak_absorb(&keccak, &tag, sizeof tag);
    qn_keccak_absorb(&keccak, transcript->states, sizeof transcript->states);
    qn_keccak_absorb(&keccak, data, bytes);
    qn_keccak_finish(&keccak, digest);
}

static void absorb(struct qn_transcript *transcript, const uint8_t word[QN_WORD_BYTES]) {
    if (transcript->dialect == QUERN_FFLONK_SNARKJS) {
        qn_keccak_absorb(&transcript->keccak, word, QN_WORD_BYTES);
        return;
    }
    uint8_t states[2][QN_KECCAK_BYTES];
    for (uint32_t tag = 0; tag < 2; tag++)
        hash_states(transcript, tag, word, QN_WORD_BYTES, states[tag]);
    memcpy(transcript->states, states, sizeof states);
}

void qn_transcript_scalar(struct qn_transcript *transcript, quern_fr scalar) {
    if (transcript->callers) {
        transcript->callers->absorb_scalar(transcript->callers->user, &scalar);
        return;
    }
    uint8_t word[QN_WORD_BYTES];
    qn_word_of_fr(word, scalar);
    absorb(transcript, word);
}

void qn_transcript_point(struct qn_transcript *transcript, quern_g1 point) {
    if (transcript->callers) {
        transcript->callers->absorb_point(transcript->callers->user, &point);
        return;
    }
    uint8_t word[QN_WORD_BYTES];
    qn_word_of_fq(word, point.x);
    absorb(transcript, word);
    qn_word_of_fq(word, point.y);
    absorb(transcript, word);
}

static quern_fr scalar_of(const uint8_t digest[QN_KECCAK_BYTES]) {
    uint64_t integer[4];
    qn_word_to_integer(integer, digest);
    return qn_fr_reduce(integer);
}

quern_fr qn_transcript_challenge(struct qn_transcript *transcript) {
    quern_fr challenge = {{0}};
    uint8_t digest[QN_KECCAK_BYTES];
    if (transcript->callers) {
        transcript->callers->challenge(transcript->callers->user, &challenge);
    } else if (transcript->dialect == QUERN_FFLONK_SNARKJS) {
        qn_keccak_finish(&transcript->keccak, digest);
        challenge = scalar_of(digest);
        qn_transcript_scalar(transcript, challenge);
    } else {
        const uint32_t counter = htobe32(transcript->challenges++);
        hash_states(transcript, 2, &counter, sizeof counter, digest);
        digest[0] &= 0x1F; /* leaves 253 bits */
        challenge = scalar_of(digest);
    }
    return challenge;
}
