/* `quern check`: runs each operation's cases on two devices, and compares the results.
 *
 * An operation's cases are numbered. A round takes each size in each precision, and the next round takes them
 * again with other draws. The seed, the operation's name and the case's number fix all of its input. */
#include "cli/operation.h"
#include "support/bits.h"
#include "support/clock.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REPORTS_PER_OPERATION = 3, MAX_SUBJECTS = 2 };

static const char *const vector_builds[MAX_SUBJECTS] = {"cpu:avx2", "cpu:avx512"};

static struct {
    struct cli_number seed, only_case;
    double seconds;
    bool small;
} settings = {.seed = {.value = 1}};

static const struct cli_option options[] = {
    {"seed", "S", "draw other inputs; default 1", cli_parse_number, &settings.seed},
    {"seconds", "T", "after the first round of cases, go on with new ones until T seconds have passed",
     cli_parse_seconds, &settings.seconds},
    {"small", NULL, "only small cases, for emulators and sanitizers", cli_parse_flag, &settings.small},
    {"case", "N", "only this case, as a mismatch names it", cli_parse_number, &settings.only_case},
    {0},
};

struct device {
    char id[32];
    quern_options options;
    quern_context *context;
};

struct tally {
    uint64_t cases, mismatches, skipped, fell_back;
};

struct check {
    struct device subjects[MAX_SUBJECTS], reference;
    unsigned subject_count;
    struct selection selection;
    struct tally tallies[MAX_OPERATIONS];
};

/* Opens a device, or opens it again. Only a memory limit asks for fallbacks. */
static quern_status open_device(struct device *device) {
    quern_context_destroy(device->context);
    device->context = NULL;
    quern_options chosen = device->options;
    chosen.device = device->id;
    chosen.guard_buffers = true;
    chosen.progress = NULL;
    if (!chosen.memory_limit && chosen.on_pressure == QUERN_FALLBACK)
        chosen.on_pressure = QUERN_FAIL;
    return quern_context_create(&chosen, &device->context);
}

static quern_status add_subject(struct check *check, const char *id, const quern_options *chosen) {
    struct device *subject = &check->subjects[check->subject_count];
    snprintf(subject->id, sizeof subject->id, "%s", id);
    subject->options = *chosen;
    QN_TRY(open_device(subject));
    check->subject_count++;
    return QUERN_OK;
}

/* Within one build, what can still differ is how the work is split among threads. */
static quern_status add_baseline(struct check *check, const char *id, const quern_options *chosen) {
    check->reference.options.threads = 1;
    return add_subject(check, id, chosen);
}

static quern_status add_cpu_builds(struct check *check, const quern_options *chosen) {
    for (size_t i = 0; i < QN_COUNT(vector_builds); i++) {
        const quern_status status = add_subject(check, vector_builds[i], chosen);
        if (status == QUERN_NO_MEMORY)
            return status;
    }
    return check->subject_count ? QUERN_OK : add_baseline(check, "cpu", chosen);
}

/* Until it is replaced, the reference holds the chosen device open, so that its driver starts once. */
static quern_status open_devices(struct check *check, const quern_options *chosen) {
    const char *id = quern_context_device(check->reference.context)->id;
    snprintf(check->reference.id, sizeof check->reference.id, "%s",
             strncmp(id, "cpu", strlen("cpu")) == 0 ? "cpu:baseline" : "cpu");
    check->reference.options =
        (quern_options){.threads = chosen->threads, .log = chosen->log, .user = chosen->user};
    QN_TRY(strcmp(id, "cpu") == 0                 ? add_cpu_builds(check, chosen)
           : strcmp(id, check->reference.id) == 0 ? add_baseline(check, id, chosen)
                                                  : add_subject(check, id, chosen));
    return open_device(&check->reference);
}

static uint64_t precisions(const struct operation *operation) {
    return (operation->traits & BOTH_PRECISIONS) ? 2 : 1;
}

static uint64_t size_count(const struct sizes *sizes) {
    return sizes->small.count + (settings.small ? 0 : sizes->others.count);
}

static uint32_t size_at(const struct sizes *sizes, uint64_t index) {
    index %= size_count(sizes);
    return index < sizes->small.count ? sizes->small.values[index]
                                      : sizes->others.values[index - sizes->small.count];
}

static struct trial describe_case(const struct operation *operation, uint64_t number) {
    uint64_t seed = settings.seed.value;
    for (const char *c = operation->name; *c; c++)
        seed = qn_splitmix64(&seed) + (unsigned char)*c;
    return (struct trial){.random = qn_random_from(qn_splitmix64(&seed) + number),
                          .size = size_at(operation->sizes, number / precisions(operation)),
                          .precision = number % precisions(operation) ? QUERN_COMPLEX64 : QUERN_COMPLEX128,
                          .small = settings.small};
}

static void report(const struct operation *operation, uint64_t number, const struct device *device,
                   const char *what) {
    const struct trial trial = describe_case(operation, number);
    cli_fail(CLI_NO, "%s on %s, %" PRIu32 " %s%s: %s", operation->name, device->id, trial.size,
             operation->sizes->unit, trial.precision == QUERN_COMPLEX64 ? ", single precision" : "", what);
    if (!cli_leads())
        return;
    fprintf(stderr, "  repeat with: quern check %s --device %s --seed %" PRIu64 " --case %" PRIu64 "%s",
            operation->name, device->id, settings.seed.value, number, settings.small ? " --small" : "");
    if (device->options.memory_limit)
        fprintf(stderr, " --memory-limit %" PRIu64, device->options.memory_limit);
    if (device->options.on_pressure != QUERN_FALLBACK)
        fprintf(stderr, " --on-pressure %s", device->options.on_pressure == QUERN_WAIT ? "wait" : "fail");
    if (device->options.threads)
        fprintf(stderr, " --threads %u", device->options.threads);
    if (device->options.cross_check)
        fprintf(stderr, " --cross-check %s", device->options.cross_check);
    fputc('\n', stderr);
}

static quern_status run_trial(const struct operation *operation, uint64_t number, const struct device *device,
                              struct trial *trial) {
    *trial = describe_case(operation, number);
    trial->context = device->context;
    QN_TRY(operation->check(trial));
    return quern_context_check_guards(device->context);
}

/* A wrong result is counted, and the check goes on. Any other failure ends it. */
static enum cli_exit compare(const struct operation *operation, uint64_t number, struct device *subject,
                             const struct trial *reference, struct tally *tally) {
    if ((operation->traits & BOTH_PRECISIONS) && reference->precision == QUERN_COMPLEX128 &&
        !quern_context_device(subject->context)->has_doubles) {
        tally->skipped++;
        return CLI_DONE;
    }
    struct trial trial;
    struct difference difference;
    const uint64_t cpu_runs = quern_context_cpu_runs(subject->context);
    const quern_status status = run_trial(operation, number, subject, &trial);
    const bool right = status == QUERN_OK && trial_matches(&trial, reference, &difference);
    trial_release(&trial);
    tally->cases++;
    tally->fell_back += quern_context_cpu_runs(subject->context) > cpu_runs;
    if (right)
        return subject->options.memory_limit ? CLI_DONE : operations_require_device(subject->context);
    if (status != QUERN_OK && status != QUERN_MISMATCH) {
        report(operation, number, subject, quern_error());
        return CLI_RESOURCE;
    }
    if (tally->mismatches++ < REPORTS_PER_OPERATION)
        report(operation, number, subject, status == QUERN_OK ? difference.text : quern_error());
    if (!cli_leads()) /* the report reaches rank 0 as this rank's failure */
        return CLI_NO;
    /* A context remembers a broken guard, which would be blamed on every later case. */
    return status == QUERN_OK ? CLI_DONE : cli_status(open_device(subject));
}

static enum cli_exit run_case(struct check *check, unsigned row, uint64_t number) {
    const struct operation *operation = check->selection.rows[row];
    struct trial reference;
    const quern_status status = run_trial(operation, number, &check->reference, &reference);
    enum cli_exit code = cli_exit_code(status);
    if (status != QUERN_OK)
        report(operation, number, &check->reference, quern_error());
    for (unsigned i = 0; i < check->subject_count && code == CLI_DONE; i++)
        code = compare(operation, number, &check->subjects[i], &reference, &check->tallies[row]);
    trial_release(&reference);
    return code;
}

static enum cli_exit run_round(struct check *check, uint64_t round, double deadline) {
    for (unsigned row = 0; row < check->selection.count; row++) {
        const struct operation *operation = check->selection.rows[row];
        const uint64_t all = size_count(operation->sizes) * precisions(operation),
                       count = settings.only_case.given ? all > 0 : all;
        for (uint64_t i = 0; i < count && (round == 0 || qn_seconds() < deadline); i++) {
            const uint64_t number = settings.only_case.given ? settings.only_case.value : round * count + i;
            cli_progress(operation->name, round ? 1 - (deadline - qn_seconds()) / settings.seconds
                                                : (row + (double)i / (double)count) / check->selection.count);
            const enum cli_exit code = run_case(check, row, number);
            if (code != CLI_DONE)
                return code;
        }
    }
    return CLI_DONE;
}

static void add_tally(struct tally *total, const struct tally *tally) {
    total->cases += tally->cases;
    total->mismatches += tally->mismatches;
    total->skipped += tally->skipped;
    total->fell_back += tally->fell_back;
}

static void print_tally(const char *name, const struct tally *tally) {
    printf("%-20s%6" PRIu64 " cases  ", name, tally->cases);
    if (tally->mismatches)
        printf("%" PRIu64 " WRONG", tally->mismatches);
    else
        fputs(tally->cases ? "ok" : "skipped", stdout);
    if (tally->fell_back)
        printf(" (%" PRIu64 " fell back to the CPU)", tally->fell_back);
    if (tally->skipped)
        printf(" (%" PRIu64 " more skipped: the device has no doubles)", tally->skipped);
    putchar('\n');
}

static enum cli_exit print_result(const struct check *check, bool json) {
    struct tally total = {0};
    char subjects[MAX_SUBJECTS * sizeof check->reference.id] = "";
    for (unsigned i = 0; i < check->subject_count; i++)
        snprintf(subjects + strlen(subjects), sizeof subjects - strlen(subjects), "%s%s", i ? " " : "",
                 check->subjects[i].id);
    cli_end_progress();
    if (!json)
        printf("%s against %s, seed %" PRIu64 "\n", subjects, check->reference.id, settings.seed.value);
    for (unsigned row = 0; row < check->selection.count; row++) {
        const struct tally *tally = &check->tallies[row];
        add_tally(&total, tally);
        if (!json)
            print_tally(check->selection.rows[row]->name, tally);
    }
    enum cli_exit code = CLI_DONE;
    if (json)
        code = cli_print_json(json_pack("{si sI sI sI sI ss ss}", "operations", (int)check->selection.count,
                                        "cases", (json_int_t)total.cases, "mismatches",
                                        (json_int_t)total.mismatches, "skipped", (json_int_t)total.skipped,
                                        "fell_back", (json_int_t)total.fell_back, "device", subjects,
                                        "reference", check->reference.id),
                              check->subjects[0].context);
    else
        print_tally("all", &total);
    return total.mismatches ? CLI_NO : code;
}

/* Each rank of a team checks its own device. Rank 0 reports the sums. */
static quern_status add_up_ranks(struct check *check, quern_context *team) {
    const unsigned size = quern_team_describe(team).size;
    struct tally(*all)[MAX_OPERATIONS] = cli_allocate(size, sizeof *all);
    const quern_status status = quern_team_gather(team, all, check->tallies, sizeof *all);
    for (unsigned rank = 1; rank < size && cli_leads(); rank++)
        for (unsigned row = 0; row < check->selection.count; row++)
            add_tally(&check->tallies[row], &all[rank][row]);
    free(all);
    return status;
}

static quern_status compare_settings(const struct cli *cli, const struct selection *selection) {
    const uint64_t words[] = {settings.seed.value, settings.only_case.given, settings.only_case.value,
                              settings.small};
    return cli->team ? operations_compare(cli->team, selection, words, sizeof words) : QUERN_OK;
}

static enum cli_exit run_check(struct cli *cli) {
    if (cli->team)
        cli->options.device = quern_context_device(cli->team)->id;
    if (settings.only_case.given && settings.seconds > 0)
        return cli_fail(CLI_BAD_INPUT, "--case runs one case, so it cannot go with --seconds");
    const double deadline = qn_seconds() + settings.seconds;
    struct check check = {0};
    enum cli_exit code = operations_select(cli, FOR_CHECK, &check.selection);
    if (code == CLI_DONE)
        code = cli_status(quern_context_create(&cli->options, &check.reference.context));
    if (code == CLI_DONE) /* a card that is too full to open gives the CPU, whatever the options */
        code = operations_require_device(quern_context_cpu_runs(cli->team) ? cli->team
                                                                           : check.reference.context);
    if (code == CLI_DONE)
        code = cli_status(open_devices(&check, &cli->options));
    if (code == CLI_DONE)
        code = cli_status(compare_settings(cli, &check.selection));
    for (uint64_t round = 0; code == CLI_DONE && (round == 0 || qn_seconds() < deadline); round++)
        code = run_round(&check, round, deadline);
    if (code == CLI_DONE && cli->team)
        code = cli_status(add_up_ranks(&check, cli->team));
    if (code == CLI_DONE && cli_leads())
        code = print_result(&check, cli->json);
    for (unsigned i = 0; i < check.subject_count; i++)
        quern_context_destroy(check.subjects[i].context);
    quern_context_destroy(check.reference.context);
    return code;
}

static void print_names(void) {
    operations_print(FOR_CHECK);
}

const struct cli_command cli_check = {
    .name = "check",
    .operands = "[OPERATION...]",
    .max_operands = UINT_MAX,
    .summary = "Compare a device with the CPU, or the CPU's vector builds with its baseline build.",
    .options = options,
    .more_help = print_names,
    .is_shared = true,
    .run = run_check,
};
