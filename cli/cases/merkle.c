/* Merkle trees, proofs of work and hash chains. */
#include "cli/operation.h"
#include "quern/circle/hash.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 4, HASH_BYTES = 32, HASH_WORDS = 8, MOST_COLUMNS = 70, QUERIES = 3 };

/* Each side of a vector, of a group's tile, of the streaming form's pieces, and of a full GPU. */
static const struct sizes blake2s_sizes = {"log size", SIZES(0, 1, 2, 3, 5, 8),
                                           SIZES(4, 6, 7, 9, 10, 11, 12, 14, 15, 16, 18)};
static const struct sizes poseidon252_sizes = {"log size", SIZES(0, 1, 3), SIZES(2, 4, 5, 6, 7, 8, 10, 15)};
static const struct sizes pack_sizes = {"rows", SIZES(0, 1, 3, 17, 129), SIZES(4095, 4096, 4097, 100003)};
static const struct sizes grind_sizes = {"bits", SIZES(0, 5), SIZES(1, 9, 13, 21)};
static const struct sizes chain_sizes = {"segments", SIZES(0, 1, 3), SIZES(15, 16, 17, 63, 65, 300)};

struct job {
    quern_context *context;
    quern_hasher hasher;
    unsigned log_size;
    size_t count;
    quern_buffer *input, *output;
    quern_slice columns[MOST_COLUMNS];
};

static quern_status finish(const struct job *job, quern_status status) {
    quern_buffer_destroy(job->input);
    quern_buffer_destroy(job->output);
    return status;
}

static quern_slice whole(quern_buffer *buffer) {
    return (quern_slice){buffer, 0, quern_buffer_bytes(buffer)};
}

/* Random M31 words, some of them extreme. */
static quern_status create_input(struct job *job, struct qn_random *random, uint64_t bytes,
                                 uint64_t output_bytes) {
    QN_TRY(quern_buffer_create(job->context, bytes, &job->input));
    uint32_t words[1 << 16];
    for (uint64_t done = 0; done < bytes; done += sizeof words) {
        const uint64_t piece = qn_min(sizeof words, bytes - done);
        for (size_t i = 0; i < piece / WORD_BYTES; i++) {
            const uint64_t draw = qn_random_next(random);
            words[i] = (uint32_t)((draw >> 60 ? draw : QUERN_M31_P - 1 + draw % 3) % QUERN_M31_P);
        }
        QN_TRY(quern_buffer_write(job->input, done, words, piece, NULL));
    }
    return quern_buffer_create(job->context, output_bytes, &job->output);
}

static void *results(struct trial *trial, const char *name, size_t words) {
    return trial_integers(trial, name, words, WORD_BYTES, 0);
}

static quern_status keep_output(struct trial *trial, const struct job *job, const char *name) {
    const uint64_t bytes = quern_buffer_bytes(job->output);
    return quern_buffer_read(job->output, 0, results(trial, name, bytes / WORD_BYTES), bytes, NULL);
}

static quern_status try_openings(struct trial *trial, const struct job *job) {
    const unsigned log_size = job->log_size;
    const size_t path_words = (size_t)QUERIES * log_size * HASH_WORDS;
    const uint64_t queries[QUERIES] = {trial_below(trial, qn_bit(log_size)), 0, qn_bit(log_size) - 1};
    QN_TRY(quern_merkle_read_paths(results(trial, "word of a path", path_words), whole(job->output), queries,
                                   QUERIES));
    QN_TRY(quern_merkle_read_rows(results(trial, "value of a row", QUERIES * job->count), job->columns,
                                  job->count, log_size, queries, QUERIES));
    quern_hash *root = results(trial, "word of the streamed root and paths", HASH_WORDS + path_words);
    return quern_merkle_stream(job->context, job->hasher, root, root + 1, job->columns, job->count, log_size,
                               queries, QUERIES);
}

/* Half of the columns are short. */
static quern_status try_tree(struct trial *trial, struct job *job) {
    const uint64_t room = qn_max((uint64_t)WORD_BYTES << job->log_size, 16),
                   leaves = (uint64_t)HASH_BYTES << job->log_size;
    QN_TRY(create_input(job, &trial->random, job->count * room, 2 * leaves));
    for (size_t c = 0; c < job->count; c++) {
        const uint64_t log_rows =
            trial_below(trial, 2) ? job->log_size : 1 + trial_below(trial, job->log_size);
        job->columns[c] = (quern_slice){job->input, c * room, (uint64_t)WORD_BYTES << log_rows};
    }
    QN_TRY(quern_merkle_tree(job->hasher, whole(job->output), job->columns, job->count));
    QN_TRY(keep_output(trial, job, "word of the tree"));
    QN_TRY(try_openings(trial, job));
    if (job->log_size == 0)
        return QUERN_OK;
    const quern_slice layer = {job->output, 0, leaves};
    QN_TRY(quern_merkle_leaves(job->hasher, layer, job->columns, 1));
    QN_TRY(quern_merkle_next_layer(job->hasher, (quern_slice){job->output, leaves, leaves / 2}, layer));
    QN_TRY(keep_output(trial, job, "word of single layers"));
    const quern_slice next = {job->output, leaves, leaves / 2},
                      column = {job->input, 0, (uint64_t)WORD_BYTES << (job->log_size - 1)};
    QN_TRY(quern_merkle_mixed_layer(job->hasher, next, &layer, &column, 1));
    QN_TRY(quern_merkle_tree_of_leaves(job->hasher, whole(job->output)));
    QN_TRY(quern_merkle_stream_leaves(
        job->hasher, results(trial, "word of a root of given leaves", HASH_WORDS), NULL, next, NULL, 0));
    return keep_output(trial, job, "word of a tree over a mixed layer");
}

static quern_status check_tree(struct trial *trial, quern_hasher hasher) {
    const uint64_t most =
        hasher == QUERN_POSEIDON252 && (trial->small || trial->size > 10) ? 20 : MOST_COLUMNS;
    struct job job = {trial->context, hasher, trial->size,
                      .count = trial->size ? 1 + trial_below(trial, most) : 0};
    return finish(&job, try_tree(trial, &job));
}

static quern_status check_blake2s(struct trial *trial) {
    QN_TRY(check_tree(trial, QUERN_BLAKE2S));
    return check_tree(trial, QUERN_BLAKE2S_M31);
}

static quern_status check_poseidon252(struct trial *trial) {
    return check_tree(trial, QUERN_POSEIDON252);
}

static quern_status try_pack(struct trial *trial, struct job *job) {
    const uint64_t bytes = (uint64_t)WORD_BYTES * trial->size, room = qn_divide_up(bytes, 16) * 16;
    QN_TRY(create_input(job, &trial->random, 16 * bytes, 16 * room));
    QN_TRY(quern_buffer_fill(job->output, 0, 0, 16 * room, NULL));
    quern_secure_column layer;
    for (size_t k = 0; k < 16; k++) {
        layer.coordinates[k % 4] = (quern_slice){job->input, k % 4 * 4 * bytes, 4 * bytes};
        job->columns[k] = (quern_slice){job->output, k * room, bytes};
    }
    QN_TRY(quern_merkle_pack(job->columns, &layer));
    return keep_output(trial, job, "word");
}

static quern_status check_pack(struct trial *trial) {
    struct job job = {.context = trial->context};
    return finish(&job, try_pack(trial, &job));
}

static quern_status check_grind(struct trial *trial) {
    const quern_hash *digest = trial_bytes(trial, sizeof *digest);
    uint64_t *nonces = trial_integers(trial, "nonce", 3, sizeof *nonces, 0);
    QN_TRY(quern_grind(trial->context, QUERN_BLAKE2S, digest, trial->size, &nonces[0]));
    QN_TRY(quern_grind(trial->context, QUERN_BLAKE2S_M31, digest, trial->size, &nonces[1]));
    return quern_grind(trial->context, QUERN_POSEIDON252, digest, trial->size * 2 / 3, &nonces[2]);
}

static quern_status try_chains(struct trial *trial, struct job *job) {
    enum { LENGTH = 64 };
    QN_TRY(
        create_input(job, &trial->random, (uint64_t)LENGTH * HASH_BYTES, (uint64_t)trial->size * HASH_BYTES));
    quern_segment *segments = trial_memory(trial, trial->size, sizeof *segments);
    for (quern_chain_input kind = QUERN_CHAIN_ELEMENTS; kind <= QUERN_CHAIN_M31; kind++) {
        for (size_t i = 0; i < trial->size; i++) {
            segments[i].first = trial_below(trial, LENGTH - 8);
            segments[i].count = trial_below(trial, kind == QUERN_CHAIN_M31 ? 50 : 8);
        }
        QN_TRY(quern_poseidon252_chains(whole(job->output), whole(job->input), kind, segments, trial->size,
                                        1 + trial_below(trial, 4)));
        QN_TRY(keep_output(trial, job, "word"));
    }
    return QUERN_OK;
}

static quern_status check_chains(struct trial *trial) {
    struct job job = {.context = trial->context};
    return finish(&job, try_chains(trial, &job));
}

static quern_status run_tree(void *argument) {
    const struct job *job = argument;
    QN_TRY(quern_merkle_tree(job->hasher, whole(job->output), job->columns, job->count));
    return quern_context_wait(job->context);
}

/* Hashes a leaf's row and then its path on `judge`, which has a buffer of 4 KiB. */
static quern_status verify_leaf(const struct job *job, const struct job *judge, uint64_t leaf, bool *right) {
    uint32_t row[MOST_COLUMNS], pairs[MOST_COLUMNS][2];
    quern_slice columns[MOST_COLUMNS];
    quern_hash path[QUERN_CIRCLE_MAX_LOG_SIZE], children[2], root, node;
    const quern_slice layer = {judge->input, 2048, sizeof children}, next = {judge->input, 3072, sizeof node};
    QN_TRY(quern_merkle_read_rows(row, job->columns, job->count, job->log_size, &leaf, 1));
    QN_TRY(quern_merkle_read_paths(path, whole(job->output), &leaf, 1));
    QN_TRY(quern_buffer_read(job->output, sizeof root, &root, sizeof root, NULL));
    for (size_t c = 0; c < job->count; c++) {
        pairs[c][0] = pairs[c][1] = row[c];
        columns[c] = (quern_slice){judge->input, c * sizeof pairs[c], sizeof pairs[c]};
    }
    QN_TRY(quern_buffer_write(judge->input, 0, pairs, job->count * sizeof *pairs, NULL));
    QN_TRY(quern_merkle_leaves(job->hasher, layer, columns, job->count));
    QN_TRY(quern_buffer_read(judge->input, layer.offset, &node, sizeof node, NULL));
    for (unsigned level = 0; level < job->log_size; level++, leaf /= 2) {
        children[leaf % 2] = node;
        children[1 - leaf % 2] = path[level];
        QN_TRY(quern_buffer_write(judge->input, layer.offset, children, sizeof children, NULL));
        QN_TRY(quern_merkle_next_layer(job->hasher, next, layer));
        QN_TRY(quern_buffer_read(judge->input, next.offset, &node, sizeof node, NULL));
    }
    *right = memcmp(&node, &root, sizeof root) == 0;
    return QUERN_OK;
}

static quern_status open_judge(struct job *judge) {
    QN_TRY(quern_context_create(&(quern_options){.device = "cpu:baseline", .threads = 1}, &judge->context));
    return quern_buffer_create(judge->context, 4096, &judge->input);
}

static quern_status time_tree(struct bench *bench, struct job *job, struct job *judge) {
    struct qn_random random = qn_random_from(1);
    const uint64_t bytes = (uint64_t)WORD_BYTES << job->log_size;
    QN_TRY(create_input(job, &random, job->count * bytes, (uint64_t)2 * HASH_BYTES << job->log_size));
    for (size_t c = 0; c < job->count; c++)
        job->columns[c] = (quern_slice){job->input, c * bytes, bytes};
    QN_TRY(bench_measure(bench, NULL, run_tree, job));
    QN_TRY(open_judge(judge));
    bool right = true;
    for (int k = 0; k < 32 && right; k++)
        QN_TRY(verify_leaf(job, judge, qn_random_next(&random) & qn_low_bits(job->log_size), &right));
    if (!right)
        snprintf(bench->wrong, sizeof bench->wrong, "the CPU's baseline build refuses one of its paths");
    return QUERN_OK;
}

static quern_status bench_tree(struct bench *bench, quern_hasher hasher, unsigned gpu_log_size,
                               unsigned cpu_log_size, size_t count) {
    struct job job = {bench->context, hasher,
                      quern_context_device(bench->context)->is_gpu ? gpu_log_size : cpu_log_size,
                      .count = count};
    struct job judge = {0};
    const quern_status status = finish(&judge, finish(&job, time_tree(bench, &job, &judge)));
    quern_context_destroy(judge.context);
    bench_add(bench, "{si si}", "log_size", (int)job.log_size, "columns", (int)count);
    snprintf(bench->note, sizeof bench->note, "2^%u x %zu, the whole tree", job.log_size, count);
    return status;
}

static quern_status bench_blake2s(struct bench *bench) {
    return bench_tree(bench, QUERN_BLAKE2S, 22, 20, 64);
}

static quern_status bench_poseidon252(struct bench *bench) {
    return bench_tree(bench, QUERN_POSEIDON252, 20, 15, 8);
}

struct work {
    quern_context *context;
    unsigned bits;
    uint64_t nonce;
};

static quern_status run_grind(void *argument) {
    struct work *work = argument;
    return quern_grind(work->context, QUERN_BLAKE2S, &(quern_hash){{0}}, work->bits, &work->nonce);
}

static quern_status bench_grind(struct bench *bench) {
    const uint64_t answer = 622771139255; /* Stwo's, for a fresh channel */
    struct work work = {bench->context, 26, 0};
    QN_TRY(bench_measure(bench, NULL, run_grind, &work));
    if (work.nonce != answer)
        snprintf(bench->wrong, sizeof bench->wrong, "its nonce is not Stwo's");
    const double rate = (double)((answer >> 32 << 20) + (uint32_t)answer + 1) / bench->seconds;
    bench_add(bench, "{si sf}", "bits", (int)work.bits, "per_second", rate);
    snprintf(bench->note, sizeof bench->note, "%u bits of Blake2s, %.3g G nonces a second", work.bits,
             rate * 1e-9);
    return QUERN_OK;
}

const struct operation merkle_operations[] = {
    {"merkle-blake2s", "Merkle trees and their openings, with Blake2s", check_blake2s, &blake2s_sizes, 0,
     bench_blake2s},
    {"merkle-poseidon252", "the same with Poseidon252", check_poseidon252, &poseidon252_sizes, 0,
     bench_poseidon252},
    {"merkle-pack", "the packing of FRI leaves", check_pack, &pack_sizes, 0, NULL},
    {"grind", "the proofs of work of Stwo's channels", check_grind, &grind_sizes, 0, bench_grind},
    {"poseidon252-chains", "chains of Poseidon252", check_chains, &chain_sizes, 0, NULL},
    {0},
};
