/* Numbers as Ethereum's words: 32 bytes, highest first. */
#ifndef QN_FORMATS_WORDS_H
#define QN_FORMATS_WORDS_H

#include "algebra/bn254/host.h"

#include <endian.h>

enum { QN_WORD_BYTES = 32 };

static inline void qn_word_of_integer(uint8_t word[QN_WORD_BYTES], const uint64_t integer[4]) {
    const uint64_t swapped[4] = {htobe64(integer[3]), htobe64(integer[2]), htobe64(integer[1]),
                                 htobe64(integer[0])};
    memcpy(word, swapped, sizeof swapped);
}

static inline void qn_word_to_integer(uint64_t integer[4], const uint8_t word[QN_WORD_BYTES]) {
    uint64_t swapped[4];
    memcpy(swapped, word, sizeof swapped);
    for (int i = 0; i < 4; i++)
        integer[i] = be64toh(swapped[3 - i]);
}

static inline void qn_word_of_fr(uint8_t word[QN_WORD_BYTES], quern_fr x) {
    quern_fr_to_integer(x.limbs, x);
    qn_word_of_integer(word, x.limbs);
}

static inline void qn_word_of_fq(uint8_t word[QN_WORD_BYTES], quern_fq x) {
    qn_fq_to_integer(x.limbs, x);
    qn_word_of_integer(word, x.limbs);
}

#endif
