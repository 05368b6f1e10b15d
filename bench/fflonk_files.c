/* usage: fflonk_files LOG_SIZE
 * Writes circuit.r1cs, witness.wtns and powers.ptau in the current folder, for a circuit that fills
 * 2^LOG_SIZE rows. Tau is known, so the ptau is for tests alone.
 *
 * Wire 1 is public. Each constraint is (x[i] + 3 x[i + 1] + x[i + 2]) x[i + 2] = x[i + 3], which makes two
 * chained additions and a product; the values soon have the field's full size. */
#include <quern/bn254.h>

#include <stdio.h>
#include <stdlib.h>

enum { TAU = 0x5EED7A0, CHUNK = 1 << 20, FIELD_BYTES = 36, TERM_BYTES = 36 };

static const uint64_t r[4] = {0x43E1F593F0000001, 0x2833E84879B97091, 0xB85045B68181585D, 0x30644E72E131A029},
                      q[4] = {0x3C208C16D87CFD47, 0x97816A916871CA8D, 0xB85045B68181585D, 0x30644E72E131A029};

static FILE *out;

static void require(bool condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "fflonk_files: %s\n", message);
        _Exit(EXIT_FAILURE);
    }
}

static void check(quern_status status) {
    require(status == QUERN_OK, quern_error());
}

static void put(const void *data, size_t bytes) {
    require(out && fwrite(data, 1, bytes, out) == bytes, "cannot write the files");
}

static void put_u32(uint32_t value) {
    put(&value, sizeof value);
}

static void start_section(uint32_t id, uint64_t bytes) {
    put_u32(id);
    put(&bytes, sizeof bytes);
}

/* Each file starts with a section that has a field, and `more` bytes. */
static void start_file(const char *path, const char *magic, uint32_t version, uint32_t sections,
                       const uint64_t prime[4], uint64_t more) {
    out = fopen(path, "wb");
    put(magic, 4);
    put_u32(version);
    put_u32(sections);
    start_section(1, FIELD_BYTES + more);
    put_u32(sizeof r);
    put(prime, sizeof r);
}

static void end_file(void) {
    require(fclose(out) == 0, "cannot write the files");
}

static void put_term(uint32_t wire, uint64_t factor) {
    put_u32(wire);
    put((const uint64_t[4]){factor}, sizeof r);
}

static void write_r1cs(uint32_t constraints) {
    const uint32_t wires = constraints + 4, counts[] = {wires, 0, 1, 2, wires, 0, constraints};
    start_file("circuit.r1cs", "r1cs", 1, 3, r, sizeof counts);
    put(counts, sizeof counts);
    start_section(2, (uint64_t)constraints * (3 * sizeof(uint32_t) + 5 * TERM_BYTES));
    for (uint32_t i = 1; i <= constraints; i++) {
        put_u32(3);
        put_term(i, 1);
        put_term(i + 1, 3);
        put_term(i + 2, 1);
        put_u32(1);
        put_term(i + 2, 1);
        put_u32(1);
        put_term(i + 3, 1);
    }
    start_section(3, wires * sizeof(uint64_t));
    for (uint64_t label = 0; label < wires; label++)
        put(&label, sizeof label);
    end_file();
}

static void put_value(quern_fr value) {
    uint64_t integer[4];
    quern_fr_to_integer(integer, value);
    put(integer, sizeof integer);
}

static void write_wtns(uint32_t constraints) {
    start_file("witness.wtns", "wtns", 2, 2, r, sizeof(uint32_t));
    put_u32(constraints + 4);
    start_section(2, (constraints + 4) * sizeof r);
    const quern_fr three = quern_fr_of(3);
    quern_fr a = quern_fr_of(2), b = three, c = quern_fr_of(5);
    put_value(quern_fr_of(1));
    for (uint32_t i = 0; i < constraints + 3; i++) {
        put_value(a);
        const quern_fr next = quern_fr_mul(quern_fr_add(quern_fr_add(a, quern_fr_mul(three, b)), c), c);
        a = b;
        b = c;
        c = next;
    }
    end_file();
}

static void put_powers(uint64_t count) {
    const quern_fr tau = quern_fr_of(TAU);
    quern_context *context;
    quern_buffer *scalars, *points;
    quern_g1 *chunk = malloc(CHUNK * sizeof *chunk);
    require(chunk, "the host is out of memory");
    check(quern_context_create(NULL, &context));
    check(quern_buffer_create(context, CHUNK * sizeof(quern_fr), &scalars));
    check(quern_buffer_create(context, CHUNK * sizeof(quern_g1), &points));
    for (uint64_t first = 0; first < count; first += CHUNK) {
        const uint64_t length = count - first < CHUNK ? count - first : CHUNK;
        const quern_slice exponents = {scalars, 0, length * sizeof(quern_fr)},
                          powers = {points, 0, length * sizeof *chunk};
        check(quern_fr_powers(exponents, quern_fr_pow(tau, first), tau));
        check(quern_g1_multiples(powers, quern_g1_generator(), exponents));
        check(quern_buffer_read(points, 0, chunk, powers.bytes, NULL));
        put(chunk, powers.bytes);
    }
    quern_buffer_destroy(points);
    quern_buffer_destroy(scalars);
    quern_context_destroy(context);
    free(chunk);
}

/* Only what setup reads, and the empty section 12 that snarkjs looks for. */
static void write_ptau(unsigned log_size) {
    const uint64_t count = ((uint64_t)9 << log_size) + 18;
    const quern_g2 g2[2] = {quern_g2_generator(), quern_g2_mul(quern_g2_generator(), quern_fr_of(TAU))};
    start_file("powers.ptau", "ptau", 1, 4, q, 2 * sizeof(uint32_t));
    put_u32(log_size + 3);
    put_u32(log_size + 3);
    start_section(2, count * sizeof(quern_g1));
    put_powers(count);
    start_section(3, sizeof g2);
    put(g2, sizeof g2);
    start_section(12, 0);
    end_file();
}

int main(int argc, char **argv) {
    const unsigned long log_size = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    require(log_size >= 3 && log_size <= 25, "give the log of the number of rows, from 3 to 25");
    const uint32_t constraints = ((1U << log_size) - 3) / 3;
    write_r1cs(constraints);
    write_wtns(constraints);
    write_ptau((unsigned)log_size);
    return 0;
}
