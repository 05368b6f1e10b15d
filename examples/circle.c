/* Commits to a trace, folds it by FRI, opens one query and checks what it opened. The trace's four columns
 * are folded as the coordinates of one QM31 column. A real prover also commits to each folded layer, and
 * draws its challenges from a hash of all that it has sent. */
#include <quern/circle.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOG_ROWS = 10, ROWS = 1 << LOG_ROWS, LOG_SIZE = LOG_ROWS + 1, SIZE = 1 << LOG_SIZE, COLUMNS = 4 };
static const uint64_t P = QUERN_M31_P;

static void expect(bool holds, const char *otherwise) {
    if (!holds) {
        fprintf(stderr, "circle: %s\n", otherwise);
        exit(EXIT_FAILURE); // NOLINT(concurrency-mt-unsafe): there is one thread
    }
}

static void must(quern_status status) {
    expect(status == QUERN_OK, quern_error());
}

/* Hands out slices of one buffer. `arena` is the part that is still free. */
static quern_slice take(quern_slice *arena, uint64_t bytes) {
    const quern_slice slice = {arena->buffer, arena->offset, bytes};
    arena->offset += (bytes + 15) / 16 * 16;
    return slice;
}

static quern_secure_column take_columns(quern_slice *arena, uint64_t rows) {
    quern_secure_column columns;
    for (int c = 0; c < COLUMNS; c++)
        columns.coordinates[c] = take(arena, rows * sizeof(uint32_t));
    return columns;
}

static void put(quern_slice slice, const void *data) {
    must(quern_buffer_write(slice.buffer, slice.offset, data, slice.bytes, NULL));
}

/* What the prover sends. The query is a pair of neighbouring rows, which fold to one. */
struct opening {
    quern_hash root, path[LOG_SIZE];
    uint32_t pair[COLUMNS][2], folded[COLUMNS], last[COLUMNS][2];
};

static quern_qm31 challenge(const quern_hash *root) {
    quern_qm31 alpha;
    memcpy(&alpha, root, sizeof alpha);
    for (int c = 0; c < 4; c++)
        alpha.c[c] %= P;
    return alpha;
}

static uint64_t query(const quern_hash *root) {
    return (root->bytes[16] + UINT64_C(256) * root->bytes[17]) % (SIZE / 2);
}

static void prove(quern_slice arena, struct opening *opening) {
    const quern_secure_column trace = take_columns(&arena, ROWS), extended = take_columns(&arena, SIZE);
    const quern_secure_column line = take_columns(&arena, SIZE / 2), last = take_columns(&arena, 2);
    const quern_slice tree = take(&arena, sizeof(quern_hash) * 2 * SIZE);
    for (uint32_t c = 0; c < COLUMNS; c++) {
        uint32_t fibonacci[ROWS] = {1, c};
        for (int row = 2; row < ROWS; row++)
            fibonacci[row] = (fibonacci[row - 1] + fibonacci[row - 2]) % P;
        put(trace.coordinates[c], fibonacci);
    }

    must(quern_circle_interpolate(trace.coordinates, trace.coordinates, COLUMNS, 0, 1));
    must(quern_circle_evaluate(extended.coordinates, trace.coordinates, COLUMNS, 1));
    must(quern_merkle_tree(QUERN_BLAKE2S, tree, extended.coordinates, COLUMNS));
    must(quern_merkle_read_nodes(&opening->root, tree, &(uint64_t){1}, 1));

    must(quern_fri_fold_circle(&line, &extended, challenge(&opening->root)));
    must(quern_fri_fold_line(&last, &line, challenge(&opening->root)));
    must(quern_merkle_read_rows(opening->last[0], last.coordinates, COLUMNS, 1, (uint64_t[]){0, 1}, 2));

    const uint64_t at = query(&opening->root), rows[2] = {2 * at, 2 * at + 1};
    must(quern_merkle_read_rows(opening->pair[0], extended.coordinates, COLUMNS, LOG_SIZE, rows, 2));
    must(quern_merkle_read_paths(opening->path, tree, rows, 1));
    must(quern_merkle_read_rows(opening->folded, line.coordinates, COLUMNS, LOG_SIZE - 1, &at, 1));
}

/* Hashes the pair of rows, and climbs the path from their parent. */
static void check_path(quern_slice arena, const struct opening *opening) {
    const quern_secure_column rows = take_columns(&arena, 2);
    const quern_slice children = take(&arena, 2 * sizeof(quern_hash)),
                      parent = take(&arena, sizeof(quern_hash));
    for (int c = 0; c < COLUMNS; c++)
        put(rows.coordinates[c], opening->pair[c]);
    must(quern_merkle_leaves(QUERN_BLAKE2S, children, rows.coordinates, COLUMNS));
    must(quern_merkle_next_layer(QUERN_BLAKE2S, parent, children));
    quern_hash two[2];
    for (uint64_t level = 1, at = query(&opening->root); level < LOG_SIZE; level++, at /= 2) {
        must(quern_merkle_read_nodes(&two[at % 2], parent, &(uint64_t){0}, 1));
        two[1 - at % 2] = opening->path[level];
        put(children, two);
        must(quern_merkle_next_layer(QUERN_BLAKE2S, parent, children));
    }
    must(quern_merkle_read_nodes(two, parent, &(uint64_t){0}, 1));
    expect(memcmp(two, &opening->root, sizeof *two) == 0, "the path does not lead to the root");
}

/* x + yi, which is both a number of CM31 and a point of the circle. */
struct cm31 {
    uint64_t x, y;
};

/* ab + c */
static struct cm31 mad(struct cm31 a, struct cm31 b, struct cm31 c) {
    return (struct cm31){(a.x * b.x + a.y * (P - b.y) + c.x) % P, (a.x * b.y + a.y * b.x + c.y) % P};
}

/* The y of the point of row 2 * at, as rows are in bit-reversed order. */
static uint64_t domain_y(uint64_t at) {
    uint64_t reversed = 0;
    for (int bit = 1; bit < LOG_SIZE; bit++, at /= 2)
        reversed = 2 * reversed + at % 2;
    struct cm31 point = {1, 0}, power = {2, 1268011823}, zero = {0, 0};
    for (uint64_t index = (1 + 4 * reversed) << (30 - LOG_SIZE); index;
         index /= 2, power = mad(power, power, zero))
        point = index % 2 ? mad(point, power, zero) : point;
    return point.y;
}

/* The pair a, b folds to f = (a + b) + alpha (a - b) / y, so alpha (a - b) + (a + b - f) y is 0. */
static void check_fold(const struct opening *opening) {
    const uint64_t y = domain_y(query(&opening->root));
    const quern_qm31 alpha = challenge(&opening->root);
    uint64_t d[COLUMNS], rest[COLUMNS];
    for (int c = 0; c < COLUMNS; c++) {
        const uint64_t a = opening->pair[c][0], b = opening->pair[c][1];
        d[c] = (a + P - b) % P;
        rest[c] = (a + b + P - opening->folded[c]) % P * y % P;
        expect(opening->last[c][0] == opening->last[c][1], "the last layer is not constant");
    }
    const struct cm31 a0 = {alpha.c[0], alpha.c[1]}, a1 = {alpha.c[2], alpha.c[3]};
    const struct cm31 d0 = {d[0], d[1]}, d1 = {d[2], d[3]}, u_squared = {2, 1}, zero = {0, 0};
    const struct cm31 low = mad(a0, d0, mad(mad(a1, d1, zero), u_squared, (struct cm31){rest[0], rest[1]}));
    const struct cm31 high = mad(a0, d1, mad(a1, d0, (struct cm31){rest[2], rest[3]}));
    expect((low.x | low.y | high.x | high.y) == 0, "the pair does not fold to the opened value");
}

int main(void) {
    quern_context *context = NULL;
    quern_slice arena = {.bytes = 1 << 20};
    struct opening opening;
    must(quern_context_create(NULL, &context));
    must(quern_buffer_create(context, arena.bytes, &arena.buffer));
    prove(arena, &opening);
    check_path(arena, &opening);
    check_fold(&opening);
    printf("On %s: %d rows fold to a constant, and query %u opens correctly.\n",
           quern_context_device(context)->id, ROWS, (unsigned)query(&opening.root));
    quern_buffer_destroy(arena.buffer);
    quern_context_destroy(context);
    return EXIT_SUCCESS;
}
