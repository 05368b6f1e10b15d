/* The generic Merkle tree over another hash and another lifting than Stwo's, against their definitions. */
#include "modules/test_checksum.h"
#include "algebra/merkle/merkle.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

enum {
    LOG_LEAVES = 9,
    LEAVES = 1 << LOG_LEAVES,
    HEIGHTS = 1 + LOG_LEAVES,
    EACH = 5,
    COLUMNS = HEIGHTS * EACH
};

static quern_status always_passes(quern_context *context) {
    (void)context;
    return QUERN_OK;
}

static const struct qn_hasher checksum = {.leaves = &qn_kernel_test_checksum_leaves,
                                          .nodes = &qn_kernel_test_checksum_nodes,
                                          .test = always_passes,
                                          .state_words = 8};

static void hash(uint32_t *digest, const uint32_t *words, size_t count) {
    for (uint32_t k = 0; k < 8; k++) {
        digest[k] = 1;
        for (size_t i = 0; i < count; i++)
            digest[k] = digest[k] * (2 * k + 3) + words[i];
    }
}

static void trees_paths_and_rows_match_the_definition(void **state) {
    static uint32_t rows[LEAVES][COLUMNS], nodes[2 * LEAVES][8];
    quern_slice columns[COLUMNS];
    for (unsigned c = 0; c < COLUMNS; c++) {
        const unsigned log_height = c / EACH;
        columns[c] = random_slice(*state, c, (size_t)1 << log_height);
        uint32_t *words = words_of_slice(columns[c]);
        for (unsigned leaf = 0; leaf < LEAVES; leaf++)
            rows[leaf][c] = words[leaf >> (LOG_LEAVES - log_height)];
        free(words);
    }
    for (size_t leaf = 0; leaf < LEAVES; leaf++)
        hash(nodes[LEAVES + leaf], rows[leaf], COLUMNS);
    for (size_t node = LEAVES - 1; node > 0; node--)
        hash(nodes[node], (const uint32_t *)nodes + 16 * node, 16);

    const quern_slice tree = slice_of_words(*state, NULL, sizeof nodes / sizeof(uint32_t));
    assert_ok(qn_merkle_commit(&checksum, tree, columns, COLUMNS, true));
    assert_slice_holds(tree, (const uint32_t *)nodes);

    const uint64_t query = 0x1A5;
    quern_hash root, path[LOG_LEAVES];
    assert_ok(qn_merkle_stream(*state, &checksum, &root, path, columns, COLUMNS, LOG_LEAVES, &query, 1));
    assert_memory_equal(&root, nodes[1], sizeof root);
    for (unsigned level = 0; level < LOG_LEAVES; level++)
        assert_memory_equal(&path[level], nodes[(LEAVES + query) >> level ^ 1], sizeof root);

    uint32_t row[COLUMNS];
    assert_ok(qn_merkle_read_rows(checksum.kept_bits, row, columns, COLUMNS, LOG_LEAVES, &query, 1));
    assert_memory_equal(row, rows[query], sizeof row);

    quern_buffer_destroy(tree.buffer);
    for (unsigned c = 0; c < COLUMNS; c++)
        quern_buffer_destroy(columns[c].buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(trees_paths_and_rows_match_the_definition)};
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
