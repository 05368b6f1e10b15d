/* `quern bench`: times operations on a device or a team, and has each one check its result. */
#include "cli/operation.h"
#include "support/clock.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REPEAT = 100000, MAX_LOG_SIZE = 28, GPU_REPEAT = 5, CPU_REPEAT = 3 };

static struct {
    uint64_t qubits, log_size, repeat;
    quern_precision precision;
} settings;

static const struct cli_option options[] = {
    {"repeat", "N", "timed runs after the first; default 5 on a GPU, 3 on a CPU", cli_parse_count,
     &settings.repeat},
    {"qubits", "N", "of the circuits; default 30 on a GPU, 24 on a CPU", cli_parse_count, &settings.qubits},
    {"log-size", "N", "2^N points or rows for ntt, msm, fflonk and groth16", cli_parse_count,
     &settings.log_size},
    {"precision", "P", "of the circuits: double (default) or single", cli_parse_precision,
     &settings.precision},
    {0},
};

void bench_add(struct bench *bench, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *keys = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    if (json_object_update(bench->result, keys) != 0)
        cli_out_of_memory();
    json_decref(keys);
}

static int compare_times(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static quern_status line_up(const struct bench *bench, quern_status status) {
    return bench->shared ? quern_team_agree(bench->context, status) : status;
}

static quern_status time_run(struct bench *bench, quern_status (*prepare)(void *job),
                             quern_status (*run)(void *job), void *job, double *seconds) {
    QN_TRY(line_up(bench, prepare ? prepare(job) : QUERN_OK));
    const uint64_t sent = quern_team_describe(bench->context).bytes_sent;
    const double start = qn_seconds();
    QN_TRY(line_up(bench, run(job)));
    *seconds = qn_seconds() - start;
    bench->bytes_sent = quern_team_describe(bench->context).bytes_sent - sent;
    return QUERN_OK;
}

quern_status bench_measure(struct bench *bench, quern_status (*prepare)(void *job),
                           quern_status (*run)(void *job), void *job) {
    const unsigned count = bench->repeat;
    double first = 0;
    QN_TRY(time_run(bench, prepare, run, job, &first));
    const double cold = qn_seconds() - bench->started;

    double *times = cli_allocate(count, sizeof *times);
    quern_status status = QUERN_OK;
    for (unsigned i = 0; i < count && status == QUERN_OK; i++) {
        cli_progress(bench->name, (i + 1.0) / (count + 1));
        status = time_run(bench, prepare, run, job, &times[i]);
    }
    qsort(times, count, sizeof *times, compare_times);
    bench->seconds = (times[(count - 1) / 2] + times[count / 2]) / 2;
    bench_add(bench, "{sf sf sf sf sf si}", "ms", 1e3 * bench->seconds, "min_ms", 1e3 * times[0], "max_ms",
              1e3 * times[count - 1], "first_ms", 1e3 * first, "cold_ms", 1e3 * cold, "runs", (int)count);
    free(times);
    return status;
}

/* What each rank tells the others, before and after a shared benchmark. */
struct rank_report {
    quern_device_info device;
    uint64_t peak_bytes, bytes_sent;
    char wrong[sizeof((struct bench *)0)->wrong];
};

static quern_status gather_reports(struct bench *bench, uint64_t peak_bytes, bool finished) {
    const unsigned size = quern_team_describe(bench->context).size;
    struct rank_report mine = {*quern_context_device(bench->context), peak_bytes, bench->bytes_sent, ""},
                       *all = cli_allocate(size, sizeof *all);
    memcpy(mine.wrong, bench->wrong, sizeof mine.wrong);
    const quern_status status = quern_team_gather(bench->context, all, &mine, sizeof mine);
    json_t *ranks = json_array();
    for (const struct rank_report *report = all; report < all + size; report++) {
        bench->on_gpu |= report->device.is_gpu;
        if (report->wrong[0])
            memcpy(bench->wrong, report->wrong, sizeof bench->wrong);
        json_array_append_new(ranks, json_pack("{ss sI sI}", "device", report->device.id, "peak_bytes",
                                               (json_int_t)report->peak_bytes, "bytes_sent",
                                               (json_int_t)report->bytes_sent));
    }
    if (finished)
        bench_add(bench, "{sO}", "ranks", ranks);
    json_decref(ranks);
    free(all);
    return status;
}

static quern_status run_benchmark(const struct operation *operation, struct bench *bench,
                                  quern_memory_stats *memory) {
    if (bench->shared)
        QN_TRY(gather_reports(bench, 0, false));
    else if (!cli_leads())
        return QUERN_OK;
    bench->repeat = settings.repeat ? (unsigned)settings.repeat : bench->on_gpu ? GPU_REPEAT : CPU_REPEAT;
    QN_TRY(operation->bench(bench));
    QN_TRY(quern_context_memory(bench->context, memory));
    return bench->shared ? gather_reports(bench, memory->peak, true) : QUERN_OK;
}

/* A wrong result still gives its times, and CLI_NO. */
static enum cli_exit run_one(const struct operation *operation, quern_context *context, json_t *results,
                             const struct cli *cli) {
    quern_context_trim(context);
    struct bench bench = {.context = context,
                          .qubits = (unsigned)settings.qubits,
                          .log_size = (unsigned)settings.log_size,
                          .precision = settings.precision,
                          .on_gpu = quern_context_device(context)->is_gpu,
                          .shared = (operation->traits & SHARED) && quern_team_describe(context).size > 1,
                          .result = json_pack("{ss}", "name", operation->name),
                          .name = operation->name,
                          .started = qn_seconds()};
    quern_memory_stats memory = {0};
    const quern_status status = quern_team_agree(context, run_benchmark(operation, &bench, &memory));
    if (status != QUERN_OK) {
        json_decref(bench.result);
        return cli_fail(cli_exit_code(status), "%s: %s", operation->name, quern_error());
    }
    if (!cli->options.memory_limit && operations_require_device(context) != CLI_DONE) {
        json_decref(bench.result);
        return CLI_RESOURCE;
    }

    bench_add(&bench, "{sI sb}", "peak_bytes", (json_int_t)memory.peak, "correct", !bench.wrong[0]);
    if (json_array_append_new(results, bench.result) != 0)
        cli_out_of_memory();
    if (!cli->json && cli_leads()) {
        cli_end_progress();
        printf("%-12s%11.3f%11.1f%12s  %s\n", operation->name, 1e3 * bench.seconds,
               json_real_value(json_object_get(bench.result, "cold_ms")), cli_size(memory.peak).text,
               bench.note);
        fflush(stdout);
    }
    return bench.wrong[0] ? cli_fail(CLI_NO, "%s is wrong: %s", operation->name, bench.wrong) : CLI_DONE;
}

static enum cli_exit run_all(const struct selection *selection, quern_context *context,
                             const struct cli *cli) {
    const quern_device_info *device = quern_context_device(context);
    if (!cli->json && cli_leads())
        printf("%s: %s (%s)\n%-12s%11s%11s%12s\n", device->id, device->name, device->detail, "", "median ms",
               "cold ms", "peak memory");
    json_t *results = json_array();
    enum cli_exit worst = CLI_DONE;
    for (unsigned i = 0; i < selection->count && worst <= CLI_NO; i++) {
        const enum cli_exit code = run_one(selection->rows[i], context, results, cli);
        worst = code > worst ? code : worst;
    }
    if (cli->json && worst <= CLI_NO) {
        const enum cli_exit code =
            cli_print_json(json_pack("{ss sO}", "device", device->id, "results", results), context);
        worst = code > worst ? code : worst;
    }
    json_decref(results);
    return worst;
}

static enum cli_exit run_bench(struct cli *cli) {
    if (settings.qubits == 1 || settings.qubits > QUERN_SIM_MAX_QUBITS)
        return cli_fail(CLI_BAD_INPUT, "--qubits takes 2 to %d", QUERN_SIM_MAX_QUBITS);
    if (settings.log_size > MAX_LOG_SIZE)
        return cli_fail(CLI_BAD_INPUT, "--log-size takes 1 to %d", MAX_LOG_SIZE);
    if (settings.repeat > MAX_REPEAT)
        return cli_fail(CLI_BAD_INPUT, "--repeat takes 1 to %d", MAX_REPEAT);
    struct selection selection;
    quern_context *context = NULL;
    cli->options.progress = NULL; /* nothing is drawn inside a timed run */
    enum cli_exit code = operations_select(cli, FOR_BENCH, &selection);
    if (code == CLI_DONE)
        code = cli_status(cli_context_create(cli, &context));
    const uint64_t words[] = {settings.qubits, settings.log_size, settings.repeat, settings.precision};
    if (code == CLI_DONE)
        code = cli_status(operations_compare(context, &selection, words, sizeof words));
    if (code == CLI_DONE) /* a card that is too full to open gives the CPU, whatever the options */
        code = operations_require_device(context);
    if (code == CLI_DONE)
        code = run_all(&selection, context, cli);
    cli_context_destroy(cli, context);
    return code;
}

static void print_names(void) {
    operations_print(FOR_BENCH);
}

const struct cli_command cli_bench = {
    .name = "bench",
    .operands = "[NAME...]",
    .max_operands = UINT_MAX,
    .summary = "Time the workloads on a device or a team, and check their results.",
    .options = options,
    .more_help = print_names,
    .is_shared = true,
    .run = run_bench,
};
