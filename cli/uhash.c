/* `quern uhash`: its options, and the actions on one hash. */
#include "cli/uhash.h"

#include "support/bits.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Searches that a CPU ends before a card's driver has started. */
enum { SMALL_DIFFICULTY = 7, SMALL_COUNT = 256 };

enum action { HASH, VERIFY, SEARCH, MINE };
static const char *const actions[] = {"hash", "verify", "search", "mine"};

static struct {
    const char *header, *seed, *address, *hash;
    struct cli_number timestamp, nonce, difficulty, start;
    uint64_t count, proofs;
    quern_uhash_function function;
} given;

struct bytes {
    uint8_t *data;
    size_t count;
};

/* Digits of either case. A byte-order mark and 0x before them, and white space, are passed over. */
static enum cli_exit read_hex(const char *option, const char *text, struct bytes *bytes) {
    static const char digits[] = "0123456789abcdef", spaces[] = " \t\r\n", mark[] = "\xEF\xBB\xBF";
    bytes->data = cli_allocate(strlen(text) / 2 + 1, 1);
    const char *at = text + (strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0);
    at += strspn(at, spaces);
    at += strncasecmp(at, "0x", 2) == 0 ? 2 : 0;
    size_t count = 0;
    for (; *(at += strspn(at, spaces)); at++, count++) {
        const char *digit = strchr(digits, tolower((unsigned char)*at));
        if (!digit)
            return cli_fail(CLI_BAD_INPUT,
                            "--%s takes hexadecimal digits, and character %td ('%c') is not one", option,
                            at - text + 1, isprint((unsigned char)*at) ? *at : '?');
        bytes->data[count / 2] = (uint8_t)(bytes->data[count / 2] << 4 | (digit - digits));
    }
    bytes->count = count / 2;
    return count % 2 ? cli_fail(CLI_BAD_INPUT, "--%s takes two hexadecimal digits for each byte, and has %zu",
                                option, count)
                     : CLI_DONE;
}

static enum cli_exit read_header(struct bytes *header) {
    const int parts = (given.seed != NULL) + (given.address != NULL) + given.timestamp.given;
    if (parts != (given.header ? 0 : 3))
        return cli_fail(CLI_BAD_INPUT, "give either --header, or all of --seed, --address and --timestamp");
    if (given.header)
        return read_hex("header", given.header, header);
    struct bytes seed = {0};
    enum cli_exit code = read_hex("seed", given.seed, &seed);
    if (code == CLI_DONE && seed.count != QUERN_UHASH_SEED_BYTES)
        code = cli_fail(CLI_BAD_INPUT, "--seed takes %d bytes, not %zu", QUERN_UHASH_SEED_BYTES, seed.count);
    if (code == CLI_DONE) {
        const size_t capacity = seed.count + strlen(given.address) + sizeof given.timestamp.value;
        header->data = cli_allocate(capacity, 1);
        code = cli_status(quern_uhash_header(seed.data, given.address, given.timestamp.value, header->data,
                                             capacity, &header->count));
    }
    free(seed.data);
    return code;
}

static const char *revision(void) {
    return quern_uhash_revision_name(given.function.revision);
}

static enum cli_exit read_claim(struct bytes *claim) {
    const enum cli_exit code = read_hex("hash", given.hash, claim);
    return code == CLI_DONE && claim->count != sizeof(quern_uhash_digest)
               ? cli_fail(CLI_BAD_INPUT, "--hash takes %zu bytes, not %zu", sizeof(quern_uhash_digest),
                          claim->count)
               : code;
}

/* `hash`, or with a claim `verify`. Standard output has the hash or the verdict alone, for scripts. */
static enum cli_exit hash(const struct cli *cli, quern_context *context, struct bytes header,
                          const uint8_t *claim) {
    quern_uhash_digest digest;
    const quern_status status =
        quern_uhash_with(context, given.function, header.data, header.count, given.nonce.value, &digest);
    if (status != QUERN_OK)
        return cli_status(status);
    const struct cli_hex hex = cli_hex(&digest, sizeof digest);
    const unsigned difficulty = (unsigned)given.difficulty.value;
    const bool meets = quern_uhash_meets(&digest, difficulty),
               matches = !claim || memcmp(claim, &digest, sizeof digest) == 0;
    if (cli->json) {
        cli_print_json(json_pack("{ss so ss ss so* so* so*}", "revision", revision(), "nonce",
                                 uhash_json_nonce(given.nonce.value), "hash", hex.text, "device",
                                 quern_context_device(context)->id, "meets",
                                 given.difficulty.given ? json_boolean(meets) : NULL, "matches",
                                 claim ? json_boolean(matches) : NULL, "valid",
                                 claim ? json_boolean(matches && meets) : NULL),
                       context);
    } else {
        fprintf(stderr, "UniversalHash v4, revision %s\n", revision());
        puts(!claim ? hex.text : matches && meets ? "valid" : "not valid");
    }
    if (!matches)
        return cli_fail(CLI_NO, "the hash of revision %s is %s, and not the one given", revision(), hex.text);
    return meets ? CLI_DONE
                 : cli_fail(CLI_NO, "the hash of revision %s does not start with %u zero bits", revision(),
                            difficulty);
}

static enum cli_exit run_hash(struct cli *cli, struct bytes header) {
    struct bytes claim = {0};
    quern_context *context = NULL;
    cli_choose_device(cli, (quern_estimate){0, 0});
    enum cli_exit code = given.hash ? read_claim(&claim) : CLI_DONE;
    if (code == CLI_DONE)
        code = cli_status(cli_context_create(cli, &context));
    if (code == CLI_DONE && cli_leads())
        code = hash(cli, context, header, claim.data);
    cli_context_destroy(cli, context);
    free(claim.data);
    return code;
}

static enum cli_exit run_search(struct cli *cli, struct bytes header, bool mines) {
    const uint64_t first = given.start.value;
    if ((!mines && given.difficulty.value <= SMALL_DIFFICULTY) || (given.count && given.count <= SMALL_COUNT))
        cli_choose_device(cli, (quern_estimate){0, 0});
    return uhash_run_search(
        cli, &(struct uhash_search){.function = given.function,
                                    .header = header.data,
                                    .header_bytes = header.count,
                                    .first = first,
                                    .last = first + qn_min(given.count - 1, UINT64_MAX - first),
                                    .difficulty = (unsigned)given.difficulty.value,
                                    .mines = mines,
                                    .most_proofs = given.proofs ? given.proofs : UINT64_MAX});
}

static enum cli_exit check_usage(enum action action) {
    const bool searches = action >= SEARCH;
    const struct {
        const char *name;
        bool is_given, is_needed, is_allowed;
    } rules[] = {
        {"nonce", given.nonce.given, !searches, !searches},
        {"hash", given.hash != NULL, action == VERIFY, action == VERIFY},
        {"difficulty", given.difficulty.given, searches, true},
        {"start", given.start.given, false, searches},
        {"count", given.count != 0, false, searches},
        {"proofs", given.proofs != 0, false, action == MINE},
    };
    for (size_t k = 0; k < QN_COUNT(rules); k++)
        if (rules[k].is_given ? !rules[k].is_allowed : rules[k].is_needed)
            return cli_fail(CLI_BAD_INPUT, "uhash %s %s --%s", actions[action],
                            rules[k].is_given ? "takes no" : "needs", rules[k].name);
    return CLI_DONE;
}

static enum cli_exit run_uhash(struct cli *cli) {
    enum action action = HASH;
    while (strcmp(cli->operands[0], actions[action]) != 0)
        if (action++ == MINE)
            return cli_fail(CLI_BAD_INPUT, "uhash can 'hash', 'verify', 'search' or 'mine', not '%s'",
                            cli->operands[0]);
    struct bytes header = {0};
    enum cli_exit code = check_usage(action);
    if (code == CLI_DONE)
        code = read_header(&header);
    if (code == CLI_DONE)
        code = action >= SEARCH ? run_search(cli, header, action == MINE) : run_hash(cli, header);
    free(header.data);
    return code;
}

/* A header may be empty. */
static const char *parse_any_text(const char *text, void *target) {
    *(const char **)target = text;
    return NULL;
}

static const char *parse_difficulty(const char *text, void *target) {
    const bool valid =
        !cli_parse_number(text, target) && ((struct cli_number *)target)->value <= QUERN_UHASH_MAX_DIFFICULTY;
    return valid ? NULL : "a number of bits from 0 to 256";
}

static const char *parse_revision(const char *text, void *target) {
    return quern_uhash_revision_named(text, target) == QUERN_OK
               ? NULL
               : "0.4 (for uhash-core 0.2 to 0.4.1) or 0.5.1";
}

static const struct cli_option options[] = {
    {"header", "HEX", "the bytes before the nonce", parse_any_text, (void *)&given.header},
    {"seed", "HEX", "or a miner's header: its 32 bytes of seed,", cli_parse_text, (void *)&given.seed},
    {"address", "TEXT", "its address", cli_parse_text, (void *)&given.address},
    {"timestamp", "N", "and its timestamp", cli_parse_number, &given.timestamp},
    {"revision", "0.4|0.5.1", "the release of uhash-core whose function is meant; default 0.4",
     parse_revision, &given.function.revision},
    {"nonce", "N", "hash, verify: the nonce", cli_parse_number, &given.nonce},
    {"hash", "HEX", "verify: the hash that is claimed for it", cli_parse_text, (void *)&given.hash},
    {"difficulty", "BITS", "the zero bits that the hash must start with; optional for hash and verify",
     parse_difficulty, &given.difficulty},
    {"start", "N", "search, mine: the first nonce; default 0", cli_parse_number, &given.start},
    {"count", "N", "search, mine: try at most N nonces; default all, up to 2^64 - 1", cli_parse_count,
     &given.count},
    {"proofs", "N", "mine: stop after N proofs; default never", cli_parse_count, &given.proofs},
    {0},
};

const struct cli_command cli_uhash = {
    .name = "uhash",
    .operands = "hash|verify|search|mine",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Compute or verify a UniversalHash v4, or find the nonces that meet a difficulty.",
    .options = options,
    .is_shared = true,
    .run = run_uhash,
};
