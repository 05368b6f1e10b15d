/* From a witness on the host to the wires' polynomials. */
#include "modules/fflonk_rows.h"
#include "workloads/fflonk/prover.h"

#include <inttypes.h>
#include <stdlib.h>

quern_status qn_check_witness(const quern_fflonk_key *key, const quern_fflonk_witness *witness) {
    QN_REQUIRE(witness->public_count == key->vkey.publics && witness->private_count == key->privates,
               "the witness has %" PRIu64 " public and %" PRIu64
               " private values, but the key's circuit has %" PRIu32 " and %" PRIu32,
               witness->public_count, witness->private_count, key->vkey.publics, key->privates);
    QN_REQUIRE((witness->publics || !witness->public_count) && (witness->privates || !witness->private_count),
               "the witness's values are NULL");
    return QUERN_OK;
}

/* Puts the witness on the device as the first variables, in Montgomery form, and fills prover->publics. */
static quern_status upload(struct qn_prover *prover, const quern_fflonk_witness *witness, quern_slice all) {
    const uint64_t publics = witness->public_count, given = 1 + publics + witness->private_count;
    const quern_slice slice = qn_elements(all, 0, given);
    const size_t each = sizeof(quern_fr);
    QN_TRY(quern_buffer_fill(all.buffer, 0, 0, each, NULL));
    QN_TRY(quern_buffer_write(all.buffer, each, witness->publics, publics * each, NULL));
    QN_TRY(quern_buffer_write(all.buffer, (1 + publics) * each, witness->privates,
                              witness->private_count * each, NULL));
    uint64_t large;
    QN_TRY(qn_find_large(&qn_bn254_fr, slice, fr_modulus(), &large));
    QN_REQUIRE(large == given, "the value of variable %" PRIu64 " is not below the order of BN254's groups",
               large);
    if (witness->are_integers)
        QN_TRY(quern_fr_from_integers(slice, slice));
    return quern_buffer_read(all.buffer, each, prover->publics, publics * each, NULL);
}

/* Makes wire k's values on the rows, blinded if the dialect says so, and its polynomial. */
static quern_status make_wire(struct qn_prover *prover, unsigned k, quern_slice variables,
                              quern_slice wires) {
    const quern_fflonk_key *key = prover->key;
    quern_buffer **values = &prover->values[QN_ROWS][QUERN_FFLONK_A + k],
                 **polynomial = &prover->polynomials[QUERN_FFLONK_A + k];
    wires.offset += k * qn_wire_pitch(key) * sizeof(uint32_t);
    wires.bytes = key->rows * sizeof(uint32_t);
    QN_TRY(qn_vector_create(key, key->n, values));
    QN_TRY(qn_rows_run(&qn_kernel_fflonk_rows_gather, (row_args){.option = key->rows}, QN_WRITE,
                       qn_whole(*values), (quern_slice[]){variables, wires}, 2));
    if (key->dialect->blinded) {
        const uint64_t bytes = key->dialect->spare_rows * sizeof(quern_fr);
        QN_TRY(qn_draw_blinding(prover));
        QN_TRY(
            quern_buffer_write(*values, quern_buffer_bytes(*values) - bytes, prover->blinding, bytes, NULL));
    }
    QN_TRY(qn_vector_create(key, key->n, polynomial));
    return qn_to_coefficients(key, QN_ROWS, qn_whole(*polynomial), qn_whole(*values));
}

quern_status qn_make_wires(struct qn_prover *prover, const quern_fflonk_witness *witness) {
    const quern_fflonk_key *key = prover->key;
    prover->publics = malloc((key->vkey.publics + (size_t)1) * sizeof(quern_fr));
    QN_ALLOCATED(prover->publics);
    QN_TRY(qn_vector_create(key, 1 + (uint64_t)key->vkey.publics + key->privates + key->additions,
                            &prover->work));
    const quern_slice variables = qn_whole(prover->work);
    QN_TRY(upload(prover, witness, variables));
    QN_TRY(qn_additions_run(key, variables));
    quern_slice wires;
    qn_key_feed(key)->least_window_bytes = key->n * sizeof(quern_fr); /* its polynomials follow */
    QN_TRY(qn_feed_fetch(qn_key_feed(key), qn_whole(key->wires), &wires));
    for (unsigned k = 0; k < 3; k++)
        QN_TRY(make_wire(prover, k, variables, wires));
    qn_vector_drop(&prover->work);
    return QUERN_OK;
}
