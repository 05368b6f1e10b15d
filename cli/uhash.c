/* `quern uhash hash` and `quern uhash search`. */
#include "cli/uhash.h"

#include "support/bits.h"

#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Searches that a CPU ends before a card's driver has started. */
enum { SMALL_DIFFICULTY = 7, SMALL_COUNT = 256 };

static struct {
    const char *header, *seed, *address;
    struct cli_number timestamp, nonce, difficulty, start;
    uint64_t count;
    quern_uhash_function function;
} given;

static volatile sig_atomic_t stop_signal;
static _Thread_local quern_uhash_result result;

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

/* As text, since many readers of JSON round a number of 64 bits. */
static json_t *json_nonce(uint64_t nonce) {
    return json_sprintf("%" PRIu64, nonce);
}

static const char *revision(void) {
    return quern_uhash_revision_name(given.function.revision);
}

/* Standard output has the hash alone, for scripts. */
static enum cli_exit hash(const struct cli *cli, quern_context *context, struct bytes header) {
    quern_uhash_digest digest;
    const quern_status status =
        quern_uhash_with(context, given.function, header.data, header.count, given.nonce.value, &digest);
    if (status != QUERN_OK)
        return cli_status(status);
    const struct cli_hex hex = cli_hex(&digest, sizeof digest);
    const unsigned difficulty = (unsigned)given.difficulty.value;
    const bool meets = quern_uhash_meets(&digest, difficulty);
    enum cli_exit code = CLI_DONE;
    if (cli->json) {
        code = cli_print_json(json_pack("{ss so ss ss so*}", "revision", revision(), "nonce",
                                        json_nonce(given.nonce.value), "hash", hex.text, "device",
                                        quern_context_device(context)->id, "meets",
                                        given.difficulty.given ? json_boolean(meets) : NULL),
                              context);
    } else {
        fprintf(stderr, "UniversalHash v4, revision %s\n", revision());
        puts(hex.text);
    }
    return meets ? code
                 : cli_fail(CLI_NO, "the hash of revision %s does not start with %u zero bits", revision(),
                            difficulty);
}

static double rate(void) {
    return result.seconds > 0 ? (double)result.hashes / result.seconds : 0;
}

static bool show_progress(void *user, const char *stage, double done) {
    (void)user;
    char text[48];
    snprintf(text, sizeof text, "%.0f hashes/s", rate());
    cli_progress(result.hashes ? text : stage, done);
    return !stop_signal;
}

static void on_signal(int number) {
    stop_signal = number;
}

/* The first signal cancels the search, and a second one ends the program at once. */
static void catch_signal(int number) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART}, before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

static enum cli_exit print_search(const struct cli *cli, const quern_context *context, bool stopped) {
    const struct cli_hex hex = cli_hex(&result.hash, sizeof result.hash);
    const char *device = quern_context_device(context)->id;
    cli_end_progress();
    if (!cli_leads())
        return CLI_DONE;
    if (!cli->json) {
        if (result.found)
            printf("nonce  %" PRIu64 "\nhash   %s\n", result.nonce, hex.text);
        printf("rate   %.0f hashes/s: %" PRIu64 " in %.2f s on %s\n", rate(), result.hashes, result.seconds,
               quern_team_describe(context).size > 1 ? "the team"
               : quern_context_fallback(context)     ? "cpu"
                                                     : device);
        printf("revision %s\n", revision());
        return CLI_DONE;
    }
    json_t *keys =
        json_pack("{ss so? ss? so* sI sf sf ss}", "revision", revision(), "nonce",
                  result.found ? json_nonce(result.nonce) : NULL, "hash", result.found ? hex.text : NULL,
                  "resume", stopped ? json_nonce(result.nonce) : NULL, "hashes", (json_int_t)result.hashes,
                  "seconds", result.seconds, "per_second", rate(), "device", device);
    if (json_object_update_new(keys, cli_json_device(context)) != 0)
        cli_out_of_memory();
    return cli_print_json(keys, context);
}

static enum cli_exit search(const struct cli *cli, quern_context *context, struct bytes header) {
    const uint64_t first = given.start.value, last = first + qn_min(given.count - 1, UINT64_MAX - first);
    const unsigned difficulty = (unsigned)given.difficulty.value;
    quern_uhasher *hasher = NULL;
    quern_status status = quern_uhasher_create_with(context, given.function, &hasher);
    if (status == QUERN_OK)
        status =
            quern_uhash_search_shared(hasher, header.data, header.count, first, last, difficulty, &result);
    enum cli_exit code = status == QUERN_OK || status == QUERN_CANCELLED
                             ? print_search(cli, context, status == QUERN_CANCELLED)
                             : cli_status(status);
    quern_uhasher_destroy(hasher);

    char count[40] = "";
    if (last < UINT64_MAX)
        snprintf(count, sizeof count, " --count %" PRIu64, last - result.nonce + 1);
    if (status == QUERN_CANCELLED || (status != QUERN_OK && result.nonce > first))
        code = cli_fail(cli_exit_code(status), "stopped; resume with --start %" PRIu64 "%s --revision %s",
                        result.nonce, count, revision());
    if (code == CLI_DONE && !result.found)
        code = cli_fail(CLI_NO, "no nonce from %" PRIu64 " to %" PRIu64 " has difficulty %u in revision %s",
                        first, last, difficulty, revision());
    return code;
}

static enum cli_exit check_usage(const char *action, bool searching) {
    if (!searching && strcmp(action, "hash") != 0)
        return cli_fail(CLI_BAD_INPUT, "uhash can 'hash' or 'search', not '%s'", action);
    if (searching ? !given.difficulty.given : !given.nonce.given)
        return cli_fail(CLI_BAD_INPUT, "uhash %s needs --%s", action, searching ? "difficulty" : "nonce");
    if (searching ? given.nonce.given : given.start.given || given.count)
        return cli_fail(CLI_BAD_INPUT, "--nonce goes with 'hash', and --start and --count with 'search'");
    return CLI_DONE;
}

static enum cli_exit run_uhash(struct cli *cli) {
    const bool searching = strcmp(cli->operands[0], "search") == 0;
    struct bytes header = {0};
    quern_context *context = NULL;
    if (!searching || given.difficulty.value <= SMALL_DIFFICULTY ||
        (given.count && given.count <= SMALL_COUNT))
        cli_choose_device(cli, (quern_estimate){0, 0});
    if (searching) {
        cli->options.progress = show_progress;
        catch_signal(SIGINT);
        catch_signal(SIGTERM);
    }
    enum cli_exit code = check_usage(cli->operands[0], searching);
    if (code == CLI_DONE)
        code = read_header(&header);
    if (code == CLI_DONE)
        code = cli_status(cli_context_create(cli, &context));
    if (code == CLI_DONE)
        code = searching ? search(cli, context, header) : cli_leads() ? hash(cli, context, header) : CLI_DONE;
    cli_context_destroy(cli, context);
    free(header.data);
    if (stop_signal && cli_leads()) { /* ends by the signal, so that a calling script stops too */
        fflush(stdout);
        raise(stop_signal);
    }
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
    {"nonce", "N", "hash: the nonce", cli_parse_number, &given.nonce},
    {"difficulty", "BITS", "the zero bits that the hash must start with; optional for hash", parse_difficulty,
     &given.difficulty},
    {"start", "N", "search: the first nonce; default 0", cli_parse_number, &given.start},
    {"count", "N", "search: try at most N nonces; default all, up to 2^64 - 1", cli_parse_count,
     &given.count},
    {0},
};

const struct cli_command cli_uhash = {
    .name = "uhash",
    .operands = "hash|search",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Compute a UniversalHash v4, or find the lowest nonce that meets a difficulty.",
    .options = options,
    .is_shared = true,
    .run = run_uhash,
};
