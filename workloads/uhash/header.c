/* What needs no device: making a header, hashing the part of it before the nonce, and judging a hash. */
#include "backends/cpu/scalar.h"

#include "kernels/hash/blake3.h"
#include "workloads/uhash/uhash.h"

#include <string.h>

_Static_assert(QUERN_UHASH_MAX_HEADER_BYTES + sizeof(uint64_t) <= 1024 << BLAKE3_LEVELS,
               "the tree is too low");

static quern_status check_length(size_t bytes) {
    QN_REQUIRE(bytes <= QUERN_UHASH_MAX_HEADER_BYTES, "a header has at most %d bytes, not %zu",
               QUERN_UHASH_MAX_HEADER_BYTES, bytes);
    return QUERN_OK;
}

quern_status quern_uhash_header(const uint8_t seed[QUERN_UHASH_SEED_BYTES], const char *address,
                                uint64_t timestamp, void *header, size_t capacity, size_t *bytes) {
    QN_REQUIRE(seed && address && bytes && (header || !capacity), "quern_uhash_header got a NULL argument");
    const size_t address_bytes = strlen(address);
    *bytes = QUERN_UHASH_SEED_BYTES + address_bytes + sizeof timestamp;
    QN_TRY(check_length(*bytes));
    QN_REQUIRE(header && *bytes <= capacity, "the header has %zu bytes, and there is room for %zu", *bytes,
               capacity);
    memcpy(mempcpy(mempcpy(header, seed, QUERN_UHASH_SEED_BYTES), address, address_bytes), &timestamp,
           sizeof timestamp);
    return QUERN_OK;
}

quern_status qn_uhash_prefix(const void *header, size_t bytes, uhash_prefix *prefix) {
    QN_REQUIRE(header || !bytes, "the header is NULL");
    QN_TRY(check_length(bytes));
    *prefix = (uhash_prefix){0};
    const uint8_t *rest = header;
    u32 block[16];
    for (; bytes >= sizeof block; rest += sizeof block, bytes -= sizeof block) {
        memcpy(block, rest, sizeof block);
        blake3_absorb(&prefix->tree, block, sizeof block, false);
    }
    if (bytes)
        memcpy(prefix->tail, rest, bytes);
    prefix->tail_bytes = (u32)bytes;
    return QUERN_OK;
}

bool quern_uhash_meets(const quern_uhash_digest *hash, unsigned difficulty) {
    unsigned zeros = 0;
    while (zeros < QUERN_UHASH_MAX_DIFFICULTY && !(hash->bytes[zeros / 8] << zeros % 8 & 0x80))
        zeros++;
    return zeros >= difficulty;
}
