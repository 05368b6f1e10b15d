/* usage: groth16_files LOG_SIZE [dense|bits|uneven] [bn254|bls12-381]
 * Writes circuit.zkey and witness.wtns in the current folder: the circuit of `quern bench groth16`, with
 * 2^LOG_SIZE rows. The key's secrets are known, so it is for tests alone. QUERN_DEVICE chooses where it is
 * made. */
#include "cli/cases/synthetic/synthetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "groth16_files: %s\n", message);
        _Exit(EXIT_FAILURE);
    }
}

static void save(const char *path, quern_input contents) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(contents.data, 1, contents.bytes, file) == contents.bytes && fclose(file) == 0,
            "cannot write the files");
    free((void *)contents.data);
}

int main(int argc, char **argv) {
    static const char *const shapes[] = {
        [SYNTHETIC_DENSE] = "dense", [SYNTHETIC_BITS] = "bits", [SYNTHETIC_UNEVEN] = "uneven"};
    const unsigned long log_size = argc >= 2 && argc <= 4 ? strtoul(argv[1], NULL, 10) : 0;
    require(log_size >= SYNTHETIC_LEAST_LOG_SIZE && log_size <= SYNTHETIC_MOST_LOG_SIZE,
            "give the log of the number of rows, from 1 to 27");
    struct synthetic_circuit circuit = {SYNTHETIC_DENSE, (unsigned)log_size, 1};
    while (argc > 2 && strcmp(argv[2], shapes[circuit.shape]) != 0)
        require(++circuit.shape <= SYNTHETIC_UNEVEN, "the shape is dense, bits or uneven");
    const bool is_bn254 = argc < 4 || strcmp(argv[3], "bn254") == 0;
    require(is_bn254 || strcmp(argv[3], "bls12-381") == 0, "the curve is bn254 or bls12-381");

    quern_context *context;
    struct synthetic_files files;
    const bool is_made =
        quern_context_create(NULL, &context) == QUERN_OK &&
        (is_bn254 ? synthetic_bn254 : synthetic_bls12_381)(context, circuit, &files) == QUERN_OK;
    require(is_made, quern_error());
    quern_context_destroy(context);
    save("circuit.zkey", files.zkey);
    save("witness.wtns", files.wtns);
    return 0;
}
