/* The one table of operations, which `quern check` and `quern bench` both run.
 *
 * To add an operation, give it a row in its workload's file in cli/cases/. To add a workload, write that file
 * and list its rows here and in operation.c.
 *
 * A row's `check` draws its input from trial->random, runs on trial->context, and stores its results with
 * trial_integers or trial_reals. It is called once for each device with the same draws, and it compares
 * nothing itself. A row's `bench` sets a job up, times it with bench_measure, and judges the result. */
#ifndef CLI_OPERATION_H
#define CLI_OPERATION_H

#include "cli/cli.h"
#include "quern/sim.h"
#include "support/error.h"
#include "support/random.h"

struct trial;
struct bench;

struct size_list {
    const uint32_t *values;
    unsigned count;
};
#define SIZES(...) {(const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)}

/* The sizes at which an operation is checked: 0, 1, odd ones, and each side of every change of algorithm. */
struct sizes {
    const char *unit;
    struct size_list small; /* all that --small takes: an emulator has a second or two for each */
    struct size_list others;
};

enum {
    BOTH_PRECISIONS = 1, /* each size is checked in double and in single precision */
    SHARED = 2,          /* in a team, every rank runs the benchmark; otherwise rank 0 alone does */
};

struct operation {
    const char *name;
    const char *summary;
    quern_status (*check)(struct trial *trial); /* or NULL */
    const struct sizes *sizes;
    unsigned traits;
    quern_status (*bench)(struct bench *bench); /* or NULL */
};

/* Each ends with a row that has no name. */
extern const struct operation buffer_operations[], column_operations[];
extern const struct operation probe_operations[];
extern const struct operation kernel_operations[];
extern const struct operation sim_operations[];
extern const struct operation shot_operations[];
extern const struct operation noise_operations[];
extern const struct operation density_operations[];
extern const struct operation ansatz_operations[];
extern const struct operation mle_operations[];
extern const struct operation fft_operations[];
extern const struct operation air_operations[];
extern const struct operation logup_operations[];
extern const struct operation circle_field_operations[];
extern const struct operation circle_point_operations[];
extern const struct operation circle_fri_operations[];
extern const struct operation circle_quotient_operations[];
extern const struct operation merkle_operations[];
extern const struct operation stacked_operations[];
extern const struct operation openvm_pcs_operations[];
extern const struct operation transpose_operations[];
extern const struct operation openvm_operations[];
extern const struct operation uhash_operations[];
extern const struct operation babybear_operations[];
extern const struct operation bn254_operations[];
extern const struct operation bls12_381_operations[];
extern const struct operation fflonk_operations[];
extern const struct operation groth16_operations[];

enum operation_use { FOR_CHECK, FOR_BENCH };
enum { MAX_OPERATIONS = 256 };

struct selection {
    const struct operation *rows[MAX_OPERATIONS];
    unsigned count;
};

/* The operations that the operands name, or all. "sim" names each one that starts with "sim-", but a
 * benchmark's own name means that one alone. */
enum cli_exit operations_select(const struct cli *cli, enum operation_use use, struct selection *selection);
void operations_print(enum operation_use use);

/* Fails if the CPU has taken over from the context's device, since what was then
 * checked or timed is not that device. */
enum cli_exit operations_require_device(const quern_context *context);

/* Collective. Refuses ranks that were given other operations or settings. */
quern_status operations_compare(quern_context *team, const struct selection *selection, const void *settings,
                                size_t bytes);

/* trial.c: one case of `check` on one device. */

struct trial {
    quern_context *context;
    struct qn_random random;
    uint32_t size;
    quern_precision precision;
    bool small;
    struct trial_block *blocks; /* in the order they were asked for */
};

/* A draw from 0 to bound - 1. */
uint64_t trial_below(struct trial *trial, uint64_t bound);

/* Zeroed memory that lives as long as the trial. */
void *trial_memory(struct trial *trial, size_t count, size_t bytes_each);

/* The same, filled with random bytes. */
void *trial_bytes(struct trial *trial, size_t count);

/* The same, for results: unsigned integers of 1, 4 or 8 bytes, all but `spare` of which must match. */
void *trial_integers(struct trial *trial, const char *name, size_t count, size_t bytes_each, size_t spare);

/* The same, for `count` results of `parts` doubles each. Two doubles match if they differ by no more than the
 * precision's bound times the largest of the reference's results, or times `scale` if that is larger. */
double *trial_reals(struct trial *trial, const char *name, size_t count, unsigned parts, double scale);

struct difference {
    char text[256];
};

/* Whether the results match. If not, describes the first element that differs. */
bool trial_matches(const struct trial *trial, const struct trial *reference, struct difference *difference);
void trial_release(struct trial *trial);

/* bench.c: one benchmark. */

struct bench {
    quern_context *context;
    unsigned qubits, log_size; /* 0: the benchmark chooses */
    quern_precision precision;
    unsigned repeat;
    bool on_gpu; /* the device is one; for a shared benchmark, any rank's */
    bool shared;

    double seconds;   /* the median run, from bench_measure */
    json_t *result;   /* the benchmark adds its own keys */
    char note[96];    /* the same for people */
    char wrong[256];  /* empty if the result was right */
    const char *name; /* the rest is bench.c's */
    double started;
    uint64_t bytes_sent; /* in the latest run */
};

/* Calls `prepare`, which may be NULL, and then times `run`, which waits for its work: once cold, counted from
 * the start of the benchmark, and then bench->repeat times. A shared run lasts until its last rank
 * is done. */
quern_status bench_measure(struct bench *bench, quern_status (*prepare)(void *job),
                           quern_status (*run)(void *job), void *job);

/* Adds keys, as json_pack takes them, to the result. */
void bench_add(struct bench *bench, const char *format, ...);

#endif
