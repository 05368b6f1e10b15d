/* Proves knowledge of an x with x^3 + x + 5 = 35. The powers come from a known tau, which a real key must
 * not. */
#include "cli/demo_fflonk.h"
#include "quern/bn254.h"
#include "quern/fflonk.h"
#include "support/clock.h"
#include "support/error.h"

#include <stdio.h>

enum { LOG_SIZE = 3, ROWS = 4, POWERS = (9 << LOG_SIZE) + 18, TAU = 1234567, SECRET = 3, VALUE = 35 };
enum { ZERO, Y, X, SQUARE, CUBE }; /* the variables */

static quern_status make_key(quern_context *context, quern_fflonk_key **key) {
    const quern_fr zero = quern_fr_of(0), one = quern_fr_of(1), minus = quern_fr_sub(zero, one),
                   tau = quern_fr_of(TAU);
    /* y is public;  x x = square;  square x = cube;  cube + x + 5 = y */
    const uint32_t a[ROWS] = {Y, X, SQUARE, CUBE}, b[ROWS] = {ZERO, X, X, X},
                   c[ROWS] = {ZERO, SQUARE, CUBE, Y};
    const quern_fr ql[ROWS] = {one, zero, zero, one}, qr[ROWS] = {zero, zero, zero, one},
                   qo[ROWS] = {zero, minus, minus, minus}, qm[ROWS] = {zero, one, one, zero},
                   qc[ROWS] = {zero, zero, zero, quern_fr_of(5)};
    quern_g1 powers[POWERS] = {quern_g1_generator()};
    for (int i = 1; i < POWERS; i++)
        powers[i] = quern_g1_mul(powers[i - 1], tau);
    const quern_fflonk_circuit circuit = {.dialect = QUERN_FFLONK_SNARKJS,
                                          .log_size = LOG_SIZE,
                                          .rows = ROWS,
                                          .publics = 1,
                                          .privates = 3,
                                          .wires = {a, b, c},
                                          .selectors = {ql, qr, qo, qm, qc},
                                          .powers = powers,
                                          .power_count = POWERS,
                                          .tau_g2 = quern_g2_mul(quern_g2_generator(), tau)};
    return quern_fflonk_key_create(context, &circuit, key);
}

struct showing {
    quern_fflonk_key *key;
    double seconds;
    bool valid[2]; /* for the value, and for the next one */
};

static quern_status run(quern_context *context, struct showing *showing) {
    const quern_fr values[2] = {quern_fr_of(VALUE), quern_fr_of(VALUE + 1)}, x = quern_fr_of(SECRET),
                   privates[3] = {x, quern_fr_pow(x, 2), quern_fr_pow(x, 3)};
    const quern_fflonk_witness witness = {values, privates, .public_count = 1, .private_count = 3};
    quern_fflonk_proof proof;
    QN_TRY(make_key(context, &showing->key));
    const double start = qn_seconds();
    QN_TRY(quern_fflonk_prove(showing->key, &witness, NULL, &proof));
    showing->seconds = qn_seconds() - start;
    for (int i = 0; i < 2; i++)
        showing->valid[i] =
            quern_fflonk_verify(quern_fflonk_key_vkey(showing->key), &values[i], 1, &proof, NULL) == QUERN_OK;
    return QUERN_OK;
}

static void print_showing(const struct showing *showing) {
    cli_end_progress();
    printf("\nProve with fflonk that we know an x with x^3 + x + 5 = %d, and keep x secret.\n"
           "  %d rows in %.1f ms\n  for %d the proof is %s; for %d it is %s\n",
           VALUE, ROWS, 1e3 * showing->seconds, VALUE, showing->valid[0] ? "valid" : "not valid", VALUE + 1,
           showing->valid[1] ? "valid" : "not valid");
    fflush(stdout);
}

enum cli_exit demo_fflonk(quern_context *context, json_t *results) {
    struct showing showing = {0};
    const enum cli_exit code = cli_status(run(context, &showing));
    quern_fflonk_key_destroy(showing.key);
    if (code != CLI_DONE)
        return code;
    if (!results)
        print_showing(&showing);
    else if (json_array_append_new(results, json_pack("{ss si sf}", "name", "fflonk", "rows", ROWS, "ms",
                                                      1e3 * showing.seconds)))
        cli_out_of_memory();
    if (!showing.valid[0] || showing.valid[1])
        return cli_fail(CLI_NO, "fflonk is wrong: the verifier does not tell the true value from another");
    return CLI_DONE;
}
