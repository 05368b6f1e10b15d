/* A 64-bit digest that tells apart data that differs by accident. It is no defence against an adversary. */
#ifndef QN_SUPPORT_DIGEST_H
#define QN_SUPPORT_DIGEST_H

#include "support/random.h"

#include <stddef.h>
#include <string.h>

/* Adds bytes to a digest, which may start at any value. Each word passes through splitmix64's bijection. */
static inline uint64_t qn_digest(uint64_t digest, const void *data, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (bytes - at >= sizeof word)
            memcpy(&word, (const char *)data + at, sizeof word);
        else
            memcpy(&word, (const char *)data + at, bytes - at);
        digest ^= word;
        digest = qn_splitmix64(&digest);
    }
    digest ^= bytes;
    return qn_splitmix64(&digest);
}

#endif
