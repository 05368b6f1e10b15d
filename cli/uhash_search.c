/* `quern uhash search` and `quern uhash mine`: their progress, signals and reports. */
#include "cli/uhash.h"

#include "support/bits.h"
#include "support/clock.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { PROOFS_AT_ONCE = 4096 };

static volatile sig_atomic_t stop_signal;

/* Each rank of a group has its own. */
static _Thread_local struct tally {
    quern_uhash_result call; /* the one under way, or the last */
    uint64_t hashes, proofs; /* before that call */
    double seconds;
    double started, first_hash; /* by the clock */
} tally;

json_t *uhash_json_nonce(uint64_t nonce) {
    return json_sprintf("%" PRIu64, nonce);
}

json_t *uhash_json_telemetry(const quern_context *context, quern_uhasher *hasher) {
    quern_uhasher_info info = {0};
    quern_uhasher_describe(hasher, &info);
    json_t *keys = json_pack(
        "{sI si sI sI sb s{si si si}}", "in_flight", (json_int_t)info.in_flight, "batches", (int)info.batches,
        "batch_hashes", (json_int_t)qn_divide_up(info.in_flight, qn_max(info.batches, 1)), "room",
        (json_int_t)info.room, "tuned", info.per_second > 0, "function", "chains", (int)info.chains,
        "chain_bytes", (int)info.chain_bytes, "rounds", (int)info.rounds);
    if (json_object_update_new(keys, cli_json_device(context)) != 0)
        cli_out_of_memory();
    return keys;
}

static uint64_t hashes(void) {
    return tally.hashes + tally.call.hashes;
}

static double seconds(void) {
    return tally.seconds + tally.call.seconds;
}

static double rate(void) {
    return seconds() > 0 ? (double)hashes() / seconds() : 0;
}

static bool show_progress(void *user, const char *stage, double done) {
    (void)user;
    char text[48];
    snprintf(text, sizeof text, "%.0f hashes/s", rate());
    cli_progress(hashes() ? text : stage, done);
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

/* Adds the keys that every line of JSON has, and prints it. */
static void print_line(const struct uhash_search *search, const quern_context *context, json_t *keys) {
    if (json_object_update_new(keys, json_pack("{ss sI sf sf ss}", "revision",
                                               quern_uhash_revision_name(search->function.revision), "hashes",
                                               (json_int_t)hashes(), "seconds", seconds(), "per_second",
                                               rate(), "device", quern_context_device(context)->id)) != 0)
        cli_out_of_memory();
    cli_print_json(keys, context);
}

static void print_proofs(const struct uhash_search *search, const quern_context *context,
                         const quern_uhash_proofs *proofs) {
    for (const quern_uhash_proof *proof = proofs->list; proof < proofs->list + proofs->count; proof++)
        print_line(search, context,
                   json_pack("{ss so ss}", "event", "proof", "nonce", uhash_json_nonce(proof->nonce), "hash",
                             cli_hex(&proof->hash, sizeof proof->hash).text));
}

static void print_end(const struct cli *cli, const struct uhash_search *search, const quern_context *context,
                      quern_uhasher *hasher, bool can_resume) {
    const quern_uhash_result *call = &tally.call;
    const struct cli_hex hex = cli_hex(&call->hash, sizeof call->hash);
    cli_end_progress();
    if (cli->json || search->mines) {
        json_t *keys =
            search->mines
                ? json_pack("{ss sI}", "event", "end", "proofs", (json_int_t)tally.proofs)
                : json_pack("{so? ss?}", "nonce", call->found ? uhash_json_nonce(call->nonce) : NULL, "hash",
                            call->found ? hex.text : NULL);
        if (json_object_update_new(
                keys, json_pack("{so* sf}", "resume", can_resume ? uhash_json_nonce(call->nonce) : NULL,
                                "startup_seconds", tally.first_hash - tally.started)) != 0 ||
            json_object_update_new(keys, uhash_json_telemetry(context, hasher)) != 0)
            cli_out_of_memory();
        print_line(search, context, keys);
        return;
    }
    if (call->found)
        printf("nonce  %" PRIu64 "\nhash   %s\n", call->nonce, hex.text);
    printf("rate   %.0f hashes/s: %" PRIu64 " in %.2f s on %s\n", rate(), hashes(), seconds(),
           quern_team_describe(context).size > 1 ? "the team"
           : quern_context_fallback(context)     ? "cpu"
                                                 : quern_context_device(context)->id);
    printf("revision %s\n", quern_uhash_revision_name(search->function.revision));
}

/* A miner's reader wants each proof now. If it has gone, or a signal has come, all ranks stop together. */
static quern_status go_on(quern_context *context) {
    if (cli_leads() && fflush(stdout) != 0)
        return quern_team_agree(context, quern_team_fail(QUERN_INVALID, "cannot write the proofs"));
    return quern_team_agree(context, stop_signal ? quern_team_fail(QUERN_CANCELLED, "stopped") : QUERN_OK);
}

/* Unless the range has ended, mining leaves in tally.call.nonce where to resume. */
static quern_status find_proofs(const struct uhash_search *search, quern_context *context,
                                quern_uhasher *hasher, bool *has_ended) {
    const uint64_t wanted = search->mines ? search->most_proofs : 1;
    quern_uhash_proof *list = cli_allocate(PROOFS_AT_ONCE, sizeof *list);
    quern_status status = QUERN_OK;
    while (status == QUERN_OK && !*has_ended && tally.proofs < wanted) {
        quern_uhash_proofs proofs = {list, qn_min(wanted - tally.proofs, PROOFS_AT_ONCE), 0};
        tally.hashes = hashes(), tally.seconds = seconds();
        status = quern_uhash_mine_shared(hasher, search->header, search->header_bytes, tally.call.nonce,
                                         search->last, search->difficulty, &proofs, &tally.call);
        if (tally.proofs == 0)
            tally.first_hash = qn_seconds() - tally.call.seconds;
        tally.proofs += proofs.count;
        *has_ended = status == QUERN_OK && tally.call.nonce == search->last;
        if (status == QUERN_OK && search->mines) {
            print_proofs(search, context, &proofs);
            tally.call.nonce += !*has_ended;
            status = *has_ended ? QUERN_OK : go_on(context);
            if (status == QUERN_INVALID) /* these proofs may not have been written */
                tally.call.nonce = list[0].nonce;
        }
    }
    free(list);
    return status;
}

static enum cli_exit search_on(const struct cli *cli, const struct uhash_search *search,
                               quern_context *context) {
    quern_uhasher *hasher = NULL;
    bool has_ended = false;
    quern_status status = quern_uhasher_create_with(context, search->function, &hasher);
    if (status == QUERN_OK)
        status = find_proofs(search, context, hasher, &has_ended);
    const bool stopped = status == QUERN_CANCELLED;
    const enum cli_exit code = stopped ? CLI_DONE : cli_status(status);
    if (code == CLI_DONE && cli_leads())
        print_end(cli, search, context, hasher, stopped || (search->mines && !has_ended));
    quern_uhasher_destroy(hasher);

    const char *revision = quern_uhash_revision_name(search->function.revision);
    char count[40] = "";
    if (search->last < UINT64_MAX)
        snprintf(count, sizeof count, " --count %" PRIu64, search->last - tally.call.nonce + 1);
    if (stopped || (status != QUERN_OK && tally.call.nonce > search->first))
        return cli_fail(cli_exit_code(status), "stopped; resume with --start %" PRIu64 "%s --revision %s",
                        tally.call.nonce, count, revision);
    if (code == CLI_DONE && tally.proofs == 0)
        return cli_fail(CLI_NO, "no nonce from %" PRIu64 " to %" PRIu64 " has difficulty %u in revision %s",
                        search->first, search->last, search->difficulty, revision);
    return code;
}

enum cli_exit uhash_run_search(struct cli *cli, const struct uhash_search *search) {
    quern_context *context = NULL;
    tally = (struct tally){.call.nonce = search->first, .started = qn_seconds()};
    cli->options.progress = show_progress;
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    enum cli_exit code = cli_status(cli_context_create(cli, &context));
    if (code == CLI_DONE)
        code = search_on(cli, search, context);
    cli_context_destroy(cli, context);
    if (stop_signal && cli_leads()) { /* ends by the signal, so that a calling script stops too */
        fflush(stdout);
        raise(stop_signal);
    }
    return code;
}
