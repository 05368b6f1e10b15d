/* usage: mpirun --bind-to none -np N msm_ranks LOG_SIZE PAIRS
 * Times an MSM on one CPU rank with all the host's cores, and on N that share them, and checks that the sums
 * are equal. The two take turns within one run, as a shared host's speed drifts by more than they differ. */
#include "support/clock.h"

#include <quern/bn254.h>
#include <quern/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PAIRS = 1000 };

struct input {
    quern_slice bases, scalars;
};

static void require(bool condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "msm_ranks: %s\n", message);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void check(quern_status status) {
    require(status == QUERN_OK, quern_error());
}

/* Scalar i is x^i, and base i is y^i times the generator. */
static struct input make_input(quern_context *context, quern_share share) {
    const quern_fr x = quern_fr_inverse(quern_fr_of(3)), y = quern_fr_inverse(quern_fr_of(7));
    struct input input = {{.bytes = share.count * sizeof(quern_g1)}, {.bytes = share.count * sizeof x}};
    check(quern_buffer_create(context, input.bases.bytes, &input.bases.buffer));
    check(quern_buffer_create(context, input.scalars.bytes, &input.scalars.buffer));
    check(quern_fr_powers(input.scalars, quern_fr_pow(y, share.first), y));
    check(quern_g1_multiples(input.bases, quern_g1_generator(), input.scalars));
    check(quern_fr_powers(input.scalars, quern_fr_pow(x, share.first), x));
    return input;
}

/* MPI's own wait would spin on a core that rank 0 is using. */
static void sleep_until_all_come(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
}

static double time_sum(quern_context *context, struct input input, quern_g1 *sum) {
    const double start = qn_seconds();
    check(quern_msm_shared(context, sum, input.bases, 1, input.scalars, QUERN_SCALARS_FR));
    return 1e3 * (qn_seconds() - start);
}

static int by_value(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void report(const char *name, double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    printf("%-14s median %9.3f, quartiles %9.3f and %9.3f\n", name, values[count / 2], values[count / 4],
           values[count * 3 / 4]);
}

/* `alone` is NULL but on rank 0. The first pair is not counted. */
static void compare(quern_context *alone, quern_context *team, uint64_t count, size_t pairs) {
    double alone_ms[MOST_PAIRS + 1], team_ms[MOST_PAIRS + 1], ratios[MOST_PAIRS + 1];
    quern_share share;
    check(quern_msm_share(team, count, &share));
    const struct input part = make_input(team, share),
                       whole = alone ? make_input(alone, (quern_share){0, count}) : (struct input){0};
    for (size_t k = 0; k <= pairs; k++) {
        quern_g1 wanted, sum;
        alone_ms[k] = alone ? time_sum(alone, whole, &wanted) : 1;
        sleep_until_all_come();
        team_ms[k] = time_sum(team, part, &sum);
        ratios[k] = team_ms[k] / alone_ms[k];
        require(!alone || memcmp(&sum, &wanted, sizeof sum) == 0, "the sums differ");
    }
    if (alone) {
        report("one rank, ms", alone_ms + 1, pairs);
        report("the team, ms", team_ms + 1, pairs);
        report("ratio", ratios + 1, pairs);
    }
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    const unsigned long log_size = argc == 3 ? strtoul(argv[1], NULL, 10) : 0,
                        pairs = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    require(log_size >= 1 && log_size <= 28 && pairs >= 1 && pairs <= MOST_PAIRS,
            "usage: msm_ranks LOG_SIZE PAIRS, of 1 to 28 and 1 to 1000");
    const quern_options cpu = {.device = "cpu"};
    quern_context *team, *alone = NULL;
    check(quern_mpi_context_create(MPI_COMM_WORLD, &cpu, &team));
    if (quern_team_describe(team).rank == 0)
        check(quern_context_create(&cpu, &alone));
    compare(alone, team, (uint64_t)1 << log_size, pairs);
    quern_context_destroy(alone);
    quern_context_destroy(team);
    return MPI_Finalize();
}
