/* What needs no device: naming revisions, making a header, hashing the part of it before the nonce, and
 * judging a hash. */
#include "runtime/scalar.h"

#include "kernels/hash/blake3.h"
#include "support/bits.h"
#include "workloads/uhash/uhash.h"

#include <string.h>

_Static_assert(QUERN_UHASH_MAX_HEADER_BYTES + sizeof(uint64_t) <= 1024 << BLAKE3_LEVELS,
               "the tree is too low");

_Static_assert(QUERN_UHASH_0_4 == UHASH_0_4 && QUERN_UHASH_0_5_1 == UHASH_0_5_1,
               "the kernels number the revisions otherwise");

static const char *const revision_names[] = {[QUERN_UHASH_0_4] = "0.4", [QUERN_UHASH_0_5_1] = "0.5.1"};

const char *quern_uhash_revision_name(quern_uhash_revision revision) {
    return (size_t)revision < QN_COUNT(revision_names) ? revision_names[revision] : NULL;
}

quern_status quern_uhash_revision_named(const char *name, quern_uhash_revision *revision) {
    QN_REQUIRE(name && revision, "quern_uhash_revision_named got a NULL argument");
    for (size_t k = 0; k < QN_COUNT(revision_names); k++) {
        if (strcmp(name, revision_names[k]) == 0) {
            *revision = (quern_uhash_revision)k;
            return QUERN_OK;
        }
    }
    return qn_fail(QUERN_INVALID,
                   "UniversalHash's revisions are 0.4 (of uhash-core 0.2 to 0.4.1) and 0.5.1, not '%s'",
                   name);
}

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

quern_status qn_uhash_check_header(const void *header, size_t bytes) {
    QN_REQUIRE(header || !bytes, "the header is NULL");
    return check_length(bytes);
}

quern_status qn_uhash_prefix(const void *header, size_t bytes, uhash_prefix *prefix) {
    QN_TRY(qn_uhash_check_header(header, bytes));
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
    if (!hash)
        return false;
    unsigned zeros = 0;
    while (zeros < QUERN_UHASH_MAX_DIFFICULTY && !(hash->bytes[zeros / 8] << zeros % 8 & 0x80))
        zeros++;
    return zeros >= difficulty;
}
