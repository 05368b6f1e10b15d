/* UniversalHash's part of `quern demo`: a short search. */
#include "cli/uhash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { DIFFICULTY = 6, LAST_NONCE = 255 };

const uint8_t uhash_example[UHASH_EXAMPLE_BYTES] = {
    0x0C, 0x0E, 0x9A, 0xBC, 0xB0, 0xEA, 0xBB, 0x0C, 0x42, 0x54, 0x26, 0x2B, 0x08, 0x15, 0x00,
    0x4C, 0x00, 0x66, 0x2F, 0xA7, 0xF5, 0x9F, 0x2E, 0xBC, 0x92, 0xCE, 0xA3, 0xB6, 0x91, 0xDC,
    0x11, 0xFF, 0xDA, 0x10, 0xA4, 0xD0, 0xCF, 0xE4, 0x65, 0x8E, 0x64, 0x08, 0x0F, 0x45, 0xCD,
    0x16, 0x19, 0x5B, 0xA3, 0x17, 0x13, 0x9C, 0xC0, 0x79, 0x66, 0xBD, 0xA4, 0xD0, 0x6B, 0x3B,
    0x54, 0xC1, 0x7E, 0x64, 0xA2, 0x9F, 0xA0, 0x8F, 0xB7, 0xC3, 0x53, 0x66, 0xCC, 0xFA, 0x1F,
    0x2C, 0x5D, 0xC8, 0xCE, 0x7B, 0x11, 0x36, 0x2E, 0xCA, 0x70, 0x42};

/* As uhash-core gives it. */
static const char known_hash[] = "03d749d52d5cd3261920debbc70f94b5e5c873511e62cf44df1cfee36285de03";

enum cli_exit demo_uhash(quern_context *context, json_t *results) {
    quern_uhasher *hasher = NULL;
    quern_uhash_result result = {0};
    quern_status status = quern_uhasher_create(context, &hasher);
    if (status == QUERN_OK)
        status = quern_uhash_search(hasher, uhash_example, sizeof uhash_example, 0, LAST_NONCE, DIFFICULTY,
                                    &result);
    quern_uhasher_destroy(hasher);
    if (status != QUERN_OK)
        return cli_status(status);

    const struct cli_hex hash = cli_hex(&result.hash, sizeof result.hash);
    const char *revision = quern_uhash_revision_name(result.revision);
    cli_end_progress();
    if (!results)
        printf(
            "\nFind the lowest nonce whose UniversalHash (revision %s) starts with %d zero bits.\n  %" PRIu64
            " hashes in %.1f ms\n  nonce %" PRIu64 " gives %s\n",
            revision, DIFFICULTY, result.hashes, 1e3 * result.seconds, result.nonce, hash.text);
    else if (json_array_append_new(results,
                                   json_pack("{ss ss so ss sf}", "name", "uhash", "revision", revision,
                                             "nonce", json_sprintf("%" PRIu64, result.nonce), "hash",
                                             hash.text, "ms", 1e3 * result.seconds)))
        cli_out_of_memory();
    return strcmp(hash.text, known_hash) == 0
               ? CLI_DONE
               : cli_fail(CLI_NO, "uhash is wrong: its hash is not %s", known_hash);
}
