/* `quern bench`: times operations on one device, and has each one check its result. */
#include "cli/operation.h"
#include "support/clock.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_REPEAT = 100000, MAX_LOG_SIZE = 28, GPU_REPEAT = 5, CPU_REPEAT = 3 };

static struct {
    uint64_t qubits, log_size, repeat;
    quern_precision precision;
} settings;

static const struct cli_option options[] = {
    {"repeat", "N", "timed runs after the first; default 5 on a GPU, 3 on a CPU", cli_parse_count,
     &settings.repeat},
    {"qubits", "N", "of the circuits; default 30 on a GPU, 24 on a CPU", cli_parse_count, &settings.qubits},
    {"log-size", "N", "2^N points or rows for ntt, msm and fflonk", cli_parse_count, &settings.log_size},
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

static quern_status time_run(quern_status (*prepare)(void *job), quern_status (*run)(void *job), void *job,
                             double *seconds) {
    if (prepare)
        QN_TRY(prepare(job));
    const double start = qn_seconds();
    QN_TRY(run(job));
    *seconds = qn_seconds() - start;
    return QUERN_OK;
}

quern_status bench_measure(struct bench *bench, quern_status (*prepare)(void *job),
                           quern_status (*run)(void *job), void *job) {
    const unsigned count = bench->repeat;
    double first = 0;
    QN_TRY(time_run(prepare, run, job, &first));
    const double cold = qn_seconds() - bench->started;

    double *times = cli_allocate(count, sizeof *times);
    quern_status status = QUERN_OK;
    for (unsigned i = 0; i < count && status == QUERN_OK; i++) {
        cli_progress(bench->name, (i + 1.0) / (count + 1));
        status = time_run(prepare, run, job, &times[i]);
    }
    qsort(times, count, sizeof *times, compare_times);
    bench->seconds = (times[(count - 1) / 2] + times[count / 2]) / 2;
    bench_add(bench, "{sf sf sf sf sf si}", "ms", 1e3 * bench->seconds, "min_ms", 1e3 * times[0], "max_ms",
              1e3 * times[count - 1], "first_ms", 1e3 * first, "cold_ms", 1e3 * cold, "runs", (int)count);
    free(times);
    return status;
}

/* A wrong result still gives its times, and CLI_NO. */
static enum cli_exit run_one(const struct operation *operation, quern_context *context, json_t *results,
                             bool json) {
    const unsigned usual_repeat = quern_context_device(context)->is_gpu ? GPU_REPEAT : CPU_REPEAT;
    quern_context_trim(context);
    struct bench bench = {.context = context,
                          .qubits = (unsigned)settings.qubits,
                          .log_size = (unsigned)settings.log_size,
                          .precision = settings.precision,
                          .repeat = settings.repeat ? (unsigned)settings.repeat : usual_repeat,
                          .result = json_pack("{ss}", "name", operation->name),
                          .name = operation->name,
                          .started = qn_seconds()};
    quern_memory_stats memory = {0};
    quern_status status = operation->bench(&bench);
    if (status == QUERN_OK)
        status = quern_context_memory(context, &memory);
    if (status != QUERN_OK) {
        json_decref(bench.result);
        return cli_fail(cli_exit_code(status), "%s: %s", operation->name, quern_error());
    }

    bench_add(&bench, "{sI sb}", "peak_bytes", (json_int_t)memory.peak, "correct", !bench.wrong[0]);
    if (json_array_append_new(results, bench.result) != 0)
        cli_out_of_memory();
    if (!json) {
        cli_end_progress();
        printf("%-12s%11.3f%11.1f%12s  %s\n", operation->name, 1e3 * bench.seconds,
               json_real_value(json_object_get(bench.result, "cold_ms")), cli_size(memory.peak).text,
               bench.note);
        fflush(stdout);
    }
    return bench.wrong[0] ? cli_fail(CLI_NO, "%s is wrong: %s", operation->name, bench.wrong) : CLI_DONE;
}

static enum cli_exit run_all(const struct selection *selection, quern_context *context, bool json) {
    const quern_device_info *device = quern_context_device(context);
    if (!json)
        printf("%s: %s (%s)\n%-12s%11s%11s%12s\n", device->id, device->name, device->detail, "", "median ms",
               "cold ms", "peak memory");
    json_t *results = json_array();
    enum cli_exit worst = CLI_DONE;
    for (unsigned i = 0; i < selection->count && worst <= CLI_NO; i++) {
        const enum cli_exit code = run_one(selection->rows[i], context, results, json);
        worst = code > worst ? code : worst;
    }
    if (json && worst <= CLI_NO) {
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
        code = cli_status(quern_context_create(&cli->options, &context));
    if (code == CLI_DONE)
        code = run_all(&selection, context, cli->json);
    quern_context_destroy(context);
    return code;
}

static void print_names(void) {
    operations_print(FOR_BENCH);
}

const struct cli_command cli_bench = {
    .name = "bench",
    .operands = "[NAME...]",
    .max_operands = UINT_MAX,
    .summary = "Time the workloads on one device, and check their results.",
    .options = options,
    .more_help = print_names,
    .run = run_bench,
};
