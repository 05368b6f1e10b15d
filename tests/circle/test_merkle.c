/* Merkle trees against Stwo's, their openings against the trees, and what the calls refuse. */
#include "quern/circle.h"
#include "support/bits.h"
#include "tests/support/meddler.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

#define HASH ((uint64_t)sizeof(quern_hash))

struct trace {
    unsigned log_size;
    size_t count;
    quern_slice *columns;
    quern_buffer *shared; /* or NULL, if each column has its own */
};

/* Column c is the oracle's: seed c, and the height of its run. */
static struct trace trace_of(quern_context *context, const json_t *answer, bool one_buffer) {
    enum { MOST = 1 << 15 };
    struct trace trace = {(unsigned)json_integer_value(json_object_get(answer, "log_size")), 0,
                          calloc(MOST, sizeof(quern_slice)), NULL};
    assert_non_null(trace.columns);
    const json_t *runs = json_object_get(answer, "runs");
    uint64_t end = 0;
    for (size_t r = 0; r < json_array_size(runs); r++) {
        int log_rows = 0, count = 0;
        assert_int_equal(json_unpack(json_array_get(runs, r), "[ii]", &log_rows, &count), 0);
        for (; count > 0; count--, end += qn_max(sizeof(uint32_t) << log_rows, 16))
            trace.columns[trace.count++] =
                (quern_slice){NULL, one_buffer ? end : 0, sizeof(uint32_t) << log_rows};
    }
    if (one_buffer)
        assert_ok(quern_buffer_create(context, end, &trace.shared));
    for (size_t c = 0; c < trace.count; c++) {
        quern_slice *column = &trace.columns[c];
        uint32_t *words = random_m31s(c, column->bytes / sizeof *words);
        column->buffer =
            one_buffer ? trace.shared : slice_of_words(context, NULL, column->bytes / sizeof *words).buffer;
        assert_ok(quern_buffer_write(column->buffer, column->offset, words, column->bytes, NULL));
        free(words);
    }
    return trace;
}

static struct trace mixed_trace(quern_context *context, unsigned log_size) {
    json_t *answer = json_pack("{si s[[ii][ii][ii]]}", "log_size", log_size, "runs", log_size, 3, 1, 17,
                               (log_size + 1) / 2 + log_size / 4, 18);
    const struct trace trace = trace_of(context, answer, false);
    json_decref(answer);
    return trace;
}

static void release(struct trace trace) {
    for (size_t c = 0; c < trace.count && !trace.shared; c++)
        quern_buffer_destroy(trace.columns[c].buffer);
    quern_buffer_destroy(trace.shared);
    free(trace.columns);
}

static quern_slice new_tree(quern_context *context, unsigned log_size) {
    return slice_of_words(context, NULL, (size_t)16 << log_size);
}

static quern_slice layer_of(quern_slice tree, unsigned log_size) {
    return (quern_slice){tree.buffer, HASH << log_size, HASH << log_size};
}

static void build_by_layers(quern_hasher hasher, quern_slice tree, const struct trace *trace) {
    assert_ok(quern_buffer_fill(tree.buffer, 0, 0, tree.bytes, NULL));
    assert_ok(quern_merkle_leaves(hasher, layer_of(tree, trace->log_size), trace->columns, trace->count));
    for (unsigned log_size = trace->log_size; log_size > 0; log_size--)
        assert_ok(quern_merkle_next_layer(hasher, layer_of(tree, log_size - 1), layer_of(tree, log_size)));
}

static void trees_and_layers_are_stwos(void **state) {
    json_t *answers = load_answers("merkle"), *answer = NULL;
    size_t k = 0;
    const json_t *trees = json_object_get(answers, "trees");
    json_array_foreach(trees, k, answer) {
        const struct trace trace = trace_of(*state, answer, k % 2 || k + 3 >= json_array_size(trees));
        for (quern_hasher hasher = QUERN_BLAKE2S; hasher <= QUERN_POSEIDON252; hasher++) {
            const json_t *digest = json_array_get(json_object_get(answer, "digests"), hasher);
            if (hasher == QUERN_POSEIDON252 && !digest)
                continue;
            const quern_slice tree = new_tree(*state, trace.log_size);
            assert_ok(quern_merkle_tree(hasher, tree, trace.columns, trace.count));
            assert_digest(&tree, 1, digest);
            if (trace.count < 1000) {
                build_by_layers(hasher, tree, &trace);
                assert_digest(&tree, 1, digest);
            }
            quern_buffer_destroy(tree.buffer);
        }
        release(trace);
    }
    assert_true(k > 30);
    json_decref(answers);
}

static void packed_leaves_are_stwos(void **state) {
    json_t *answers = load_answers("merkle"), *answer = NULL;
    size_t k = 0;
    json_array_foreach(json_object_get(answers, "packed"), k, answer) {
        const struct trace trace = trace_of(*state, answer, k % 2);
        const quern_slice tree = new_tree(*state, trace.log_size);
        quern_secure_column layer;
        quern_slice packed[16];
        memcpy(layer.coordinates, trace.columns, sizeof layer);
        for (size_t c = 0; c < 16; c++)
            packed[c] = slice_of_words(*state, NULL, qn_bit(trace.log_size));
        assert_ok(quern_merkle_pack(packed, &layer));
        assert_ok(quern_merkle_tree(QUERN_BLAKE2S, tree, packed, 16));
        assert_digest(&tree, 1, json_array_get(json_object_get(answer, "digests"), QUERN_BLAKE2S));
        for (size_t c = 0; c < 16; c++)
            quern_buffer_destroy(packed[c].buffer);
        quern_buffer_destroy(tree.buffer);
        release(trace);
    }
    assert_true(k > 0);
    json_decref(answers);
}

enum { QUERIES = 5, MOST_LEVELS = 30 };

static void assert_rows(const struct trace *trace, const uint64_t *queries) {
    uint32_t values[64][QUERIES];
    assert_ok(
        quern_merkle_read_rows(values[0], trace->columns, trace->count, trace->log_size, queries, QUERIES));
    for (size_t c = 0; c < trace->count; c++) {
        const uint64_t rows = trace->columns[c].bytes / sizeof(uint32_t),
                       ratio = qn_bit(trace->log_size) / rows;
        uint32_t *words = random_m31s(c, rows);
        for (size_t q = 0; q < QUERIES; q++)
            assert_int_equal(values[c][q], words[2 * (queries[q] / (2 * ratio)) + queries[q] % 2]);
        free(words);
    }
}

static void assert_openings(quern_context *context, quern_hasher hasher, unsigned log_size) {
    const struct trace trace = mixed_trace(context, log_size);
    const quern_slice tree = new_tree(context, log_size);
    const uint64_t last = qn_low_bits(log_size),
                   queries[QUERIES] = {last, 0, last / 3, last / 3, last / 2 + 1};
    quern_hash wanted[QUERIES * MOST_LEVELS], got[3][QUERIES * MOST_LEVELS], root;
    uint64_t indices[QUERIES * MOST_LEVELS];
    assert_ok(quern_merkle_tree(hasher, tree, trace.columns, trace.count));
    quern_hash *nodes = (quern_hash *)words_of_slice(tree);
    size_t count = 0;
    for (size_t q = 0; q < QUERIES; q++)
        for (uint64_t node = last + 1 + queries[q]; node > 1; node /= 2, count++)
            wanted[count] = nodes[indices[count] = node % 2 ? node - 1 : node + 1];
    assert_ok(quern_merkle_read_nodes(got[0], tree, indices, count));
    assert_ok(quern_merkle_read_paths(got[1], tree, queries, QUERIES));
    assert_ok(quern_merkle_stream(context, hasher, &root, got[2], trace.columns, trace.count, log_size,
                                  queries, QUERIES));
    for (int k = 0; k < 3; k++)
        assert_memory_equal(got[k], wanted, count * HASH);
    assert_memory_equal(&root, &nodes[1], HASH);
    assert_rows(&trace, queries);

    memset(got, 0, sizeof got);
    assert_ok(quern_merkle_stream_leaves(hasher, got[0], got[1], layer_of(tree, log_size), queries, QUERIES));
    assert_memory_equal(got[0], &nodes[1], HASH);
    assert_memory_equal(got[1], wanted, count * HASH);
    assert_ok(quern_buffer_fill(tree.buffer, 0, 1, tree.bytes / 2, NULL));
    assert_ok(quern_merkle_tree_of_leaves(hasher, tree));
    assert_slice_holds(tree, (const uint32_t *)nodes);
    free(nodes);
    quern_buffer_destroy(tree.buffer);
    release(trace);
}

static void reads_and_the_streaming_form_give_the_trees_nodes(void **state) {
    static const unsigned log_sizes[] = {1, 2, 6, 7, 8, 9, 14};
    for (size_t k = 0; k < QN_COUNT(log_sizes); k++)
        assert_openings(*state, (quern_hasher)(k % 3), log_sizes[k]);
    assert_openings(*state, QUERN_POSEIDON252, 7);
}

/* quern-stwo's tests compare their hashes with Stwo's. */
static void mixed_layers_and_given_leaves_must_fit(void **state) {
    const quern_slice tree = new_tree(*state, 4), words = random_slice(*state, 1, 8),
                      four = layer_of(tree, 2), eight = layer_of(tree, 3), sixteen = layer_of(tree, 4),
                      odd = {tree.buffer, 0, 3 * HASH};
    quern_hash root;
    assert_ok(quern_merkle_mixed_layer(QUERN_BLAKE2S, eight, &sixteen, &words, 1));
    assert_refused(quern_merkle_mixed_layer(QUERN_BLAKE2S, eight, &four, &words, 1), QUERN_INVALID,
                   "not twice");
    assert_refused(quern_merkle_mixed_layer(QUERN_BLAKE2S, sixteen, NULL, &words, 1), QUERN_INVALID,
                   "fewer rows");
    assert_refused(quern_merkle_mixed_layer(QUERN_BLAKE2S, four, NULL, &words, 1), QUERN_INVALID, "only 2^2");
    assert_refused(quern_merkle_mixed_layer(QUERN_BLAKE2S, four, NULL, NULL, 0), QUERN_INVALID,
                   "has one node");
    assert_refused(quern_merkle_tree_of_leaves(QUERN_BLAKE2S, layer_of(tree, 0)), QUERN_INVALID, "from 2 to");
    assert_refused(quern_merkle_stream_leaves(QUERN_BLAKE2S, &root, NULL, odd, NULL, 0), QUERN_INVALID,
                   "power of two");
    quern_buffer_destroy(tree.buffer);
    quern_buffer_destroy(words.buffer);
}

static void empty_requests_work(void **state) {
    static const uint8_t blake2s_of_nothing[] = {0x69, 0x21, 0x7A, 0x30, 0x79, 0x90, 0x80, 0x94};
    const quern_slice tree = new_tree(*state, 0);
    quern_hash root;
    assert_ok(quern_merkle_stream(*state, QUERN_BLAKE2S, &root, NULL, NULL, 0, 0, &(uint64_t){0}, 1));
    assert_memory_equal(&root, blake2s_of_nothing, sizeof blake2s_of_nothing);
    assert_ok(quern_merkle_read_nodes(NULL, tree, NULL, 0));
    assert_ok(quern_merkle_read_paths(NULL, tree, &(uint64_t){0}, 1));
    assert_ok(quern_merkle_read_rows(NULL, NULL, 0, 3, &(uint64_t){7}, 1));
    assert_ok(quern_merkle_read_rows(NULL, &tree, 1, 4, NULL, 0));
    quern_buffer_destroy(tree.buffer);
}

/* A leaf's row, as columns of two equal words, hashes to that leaf on the CPU. */
static void assert_leaf(const struct trace *trace, quern_slice tree, uint64_t leaf, const uint32_t *row) {
    quern_context *cpu = context_with((quern_options){.device = "cpu"});
    struct trace pairs = {1, trace->count, calloc(trace->count, sizeof(quern_slice)), NULL};
    assert_non_null(pairs.columns);
    for (size_t c = 0; c < trace->count; c++)
        pairs.columns[c] = slice_of_words(cpu, (const uint32_t[]){row[c], row[c]}, 2);
    quern_hash wanted, got;
    assert_ok(quern_merkle_stream(cpu, QUERN_BLAKE2S, &got, &wanted, pairs.columns, pairs.count, 1,
                                  &(uint64_t){0}, 1));
    assert_ok(quern_merkle_read_nodes(&got, layer_of(tree, trace->log_size), &leaf, 1));
    assert_memory_equal(&got, &wanted, HASH);
    release(pairs);
    quern_context_destroy(cpu);
}

/* 33 columns of 2^27 rows, so that both the columns and the tree pass 2^32. Each is constant but for one
 * word. */
static void more_than_2_to_the_32_cells_work(void **state) {
    enum { LOG_SIZE = 27, COLUMNS = 33 };
    const uint64_t bytes = sizeof(uint32_t) << LOG_SIZE, leaf = qn_bit(LOG_SIZE) - 3;
    const quern_device_info *device = quern_context_device(*state);
    if (!device->is_gpu || device->memory < (uint64_t)32 << 30 ||
        device->largest_buffer < (COLUMNS + 1) * bytes) {
        print_message("this needs a GPU with 32 GiB, and a buffer of 17 GiB\n");
        skip();
    }
    struct trace trace = {LOG_SIZE, COLUMNS, calloc(COLUMNS, sizeof(quern_slice)), NULL};
    uint32_t *row = random_m31s(1, COLUMNS), got[COLUMNS];
    assert_non_null(trace.columns);
    assert_ok(quern_buffer_create(*state, COLUMNS * bytes, &trace.shared));
    for (size_t c = 0; c < COLUMNS; c++) {
        trace.columns[c] = (quern_slice){trace.shared, c * bytes, bytes};
        assert_ok(quern_buffer_fill(trace.shared, c * bytes, (uint8_t)c, bytes, NULL));
        assert_ok(
            quern_buffer_write(trace.shared, c * bytes + leaf * sizeof *row, &row[c], sizeof *row, NULL));
    }
    const quern_slice tree = new_tree(*state, LOG_SIZE);
    quern_hash kept[1 + LOG_SIZE], streamed[1 + LOG_SIZE];
    assert_ok(quern_merkle_tree(QUERN_BLAKE2S, tree, trace.columns, COLUMNS));
    assert_leaf(&trace, tree, leaf, row);
    assert_ok(quern_merkle_read_rows(got, trace.columns, COLUMNS, LOG_SIZE, &leaf, 1));
    assert_memory_equal(got, row, sizeof got);
    assert_ok(quern_merkle_read_nodes(kept, tree, &(uint64_t){1}, 1));
    assert_ok(quern_merkle_read_paths(kept + 1, tree, &leaf, 1));
    assert_ok(quern_merkle_stream(*state, QUERN_BLAKE2S, streamed, streamed + 1, trace.columns, COLUMNS,
                                  LOG_SIZE, &leaf, 1));
    assert_memory_equal(kept, streamed, sizeof kept);
    free(row);
    quern_buffer_destroy(tree.buffer);
    release(trace);
}

static uint64_t peak_beyond_use(quern_context *context) {
    quern_memory_stats stats;
    assert_ok(quern_context_memory(context, &stats));
    quern_context_trim(context);
    return stats.peak - stats.in_use;
}

static void needs_are_the_peaks_and_streaming_holds_less_than_a_level(void **state) {
    json_t *shape = json_pack("{si s[[ii][ii][ii]]}", "log_size", 12, "runs", 12, 1, 9, 16, 11, 16);
    const struct trace trace = trace_of(*state, shape, true);
    const quern_slice tree = new_tree(*state, 12);
    quern_hash root, path[12];
    uint64_t need = 0;
    quern_context_trim(*state);
    assert_ok(quern_merkle_tree(QUERN_BLAKE2S, tree, trace.columns, trace.count));
    assert_ok(quern_merkle_need(QUERN_BLAKE2S, trace.columns, trace.count, 12, &need));
    assert_int_equal(need, HASH * (qn_bit(9) + qn_bit(11)));
    assert_int_equal(peak_beyond_use(*state), need);
    assert_ok(quern_merkle_stream(*state, QUERN_BLAKE2S, &root, path, trace.columns, trace.count, 12,
                                  &(uint64_t){5}, 1));
    assert_ok(quern_merkle_stream_need(QUERN_BLAKE2S, trace.columns, trace.count, 12, 1, &need));
    assert_int_equal(peak_beyond_use(*state), need);
    assert_true(need < HASH << 12);
    quern_buffer_destroy(tree.buffer);
    release(trace);
    json_decref(shape);
}

static void a_tree_that_does_not_fit_is_made_on_the_cpu_and_cross_checked(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context =
        meddled_context(&meddler, (quern_options){.memory_limit = 16 << 10, .cross_check = "cpu:baseline"});
    assert_openings(context, QUERN_BLAKE2S_M31, 10);
    assert_non_null(strstr(quern_context_fallback(context), "ran on the CPU"));
    quern_context_destroy(context);
}

static bool stop_halfway(void *user, const char *stage, double done) {
    (void)user, (void)stage;
    return done < 0.5;
}

static void streaming_can_be_cancelled(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.progress = stop_halfway});
    const struct trace trace = mixed_trace(context, 8);
    quern_hash root = {{0}};
    assert_refused(
        quern_merkle_stream(context, QUERN_BLAKE2S, &root, NULL, trace.columns, trace.count, 8, NULL, 0),
        QUERN_CANCELLED, "Merkle");
    assert_memory_equal(&root, &(quern_hash){{0}}, HASH);
    release(trace);
    quern_context_destroy(context);
}

static void bad_requests_are_refused_with_the_data_untouched(void **state) {
    quern_context *other = context_with((quern_options){0});
    uint32_t *words = random_m31s(1, 1024);
    const quern_slice all = slice_of_words(*state, words, 1024), foreign = random_slice(other, 1, 8);
    quern_buffer *b = all.buffer;
    const quern_slice tree = {b, 0, 512}, column = {b, 1024, 32};
    const quern_hasher h = QUERN_BLAKE2S;
    quern_hash out[4];
#define REFUSED(call, text) assert_refused(call, QUERN_INVALID, text)
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the mistake under test
    REFUSED(quern_merkle_tree((quern_hasher)3, tree, &column, 1), "not a quern_hasher");
    REFUSED(quern_merkle_tree(h, (quern_slice){b, 0, 480}, &column, 1), "not a power of two of 32-byte");
    REFUSED(quern_merkle_tree(h, (quern_slice){b, 0, 32}, NULL, 0), "at least 2 hashes");
    REFUSED(quern_merkle_tree(h, (quern_slice){b, 0, 256}, &column, 1), "has 8 rows, but the tree only 2^2");
    REFUSED(quern_merkle_tree(h, tree, &(quern_slice){b, 1024, 4}, 1), "from 2 up");
    REFUSED(quern_merkle_tree(h, tree, &(quern_slice){b, 1024, 24}, 1), "power of two");
    REFUSED(quern_merkle_tree(h, tree, &(quern_slice){b, 480, 32}, 1), "overlaps");
    REFUSED(quern_merkle_tree(h, tree, &(quern_slice){b, 4080, 32}, 1), "do not lie within");
    REFUSED(quern_merkle_tree(h, tree, &foreign, 1), "different contexts");
    REFUSED(quern_merkle_tree(h, tree, NULL, 1), "NULL");
    REFUSED(quern_merkle_leaves(h, tree, NULL, 0), "has one leaf");
    REFUSED(quern_merkle_leaves(h, (quern_slice){0}, &column, 1), "no buffer");
    REFUSED(quern_merkle_next_layer(h, column, tree), "not half");
    REFUSED(quern_merkle_next_layer(h, (quern_slice){b, 0, 16}, column), "from 2 to");
    REFUSED(quern_merkle_next_layer(h, (quern_slice){b, 0, 256}, tree), "overlaps");
    REFUSED(quern_merkle_read_nodes(out, tree, &(uint64_t){16}, 1), "not below 16");
    REFUSED(quern_merkle_read_nodes(NULL, tree, &(uint64_t){1}, 1), "NULL");
    REFUSED(quern_merkle_read_paths(out, tree, &(uint64_t){8}, 1), "not below 8");
    REFUSED(quern_merkle_read_rows(words, &column, 1, 4, &(uint64_t){16}, 1), "not below 16");
    REFUSED(quern_merkle_read_rows(words, &column, 1, 31, &(uint64_t){0}, 1), "at most 2^30");
    REFUSED(quern_merkle_stream(*state, h, out, out + 1, &column, 1, 3, &(uint64_t){8}, 1), "not below 8");
    REFUSED(quern_merkle_stream(other, h, out, NULL, &column, 1, 3, NULL, 0), "different contexts");
    quern_secure_column layer = {{column, column, column, tree}};
    quern_slice packed[16];
    for (uint64_t k = 0; k < 16; k++)
        packed[k] = (quern_slice){b, 2048 + 16 * k, k < 15 ? 8 : 16};
    REFUSED(quern_merkle_pack(packed, &layer), "differ in size");
    layer.coordinates[3] = column;
    REFUSED(quern_merkle_pack(packed, &layer), "column 15");
    layer.coordinates[0].bytes = 24;
    REFUSED(quern_merkle_pack(packed, &layer), "multiple of 4");
    assert_slice_holds(all, words);
    free(words);
    quern_buffer_destroy(b);
    quern_buffer_destroy(foreign.buffer);
    quern_context_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trees_and_layers_are_stwos),
        cmocka_unit_test(packed_leaves_are_stwos),
        cmocka_unit_test(reads_and_the_streaming_form_give_the_trees_nodes),
        cmocka_unit_test(mixed_layers_and_given_leaves_must_fit),
        cmocka_unit_test(empty_requests_work),
        cmocka_unit_test(more_than_2_to_the_32_cells_work),
        cmocka_unit_test(needs_are_the_peaks_and_streaming_holds_less_than_a_level),
        cmocka_unit_test(a_tree_that_does_not_fit_is_made_on_the_cpu_and_cross_checked),
        cmocka_unit_test(streaming_can_be_cancelled),
        cmocka_unit_test(bad_requests_are_refused_with_the_data_untouched),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
