/* Loads circuit.zkey once, makes three proofs of witness.wtns with it, and prints the last. The files are in
 * the current folder: try tests/fixtures/groth16/product. */
#include <quern/groth16.h>

#include <stdio.h>
#include <stdlib.h>

static bool prove(quern_groth16_key *key, bool prints) {
    const quern_groth16_vkey *vkey = quern_groth16_key_vkey(key);
    const quern_input input = {.path = "witness.wtns"}; /* or its .data and .bytes */
    quern_groth16_signal *publics = calloc(quern_groth16_vkey_info(vkey)->publics + 1, sizeof *publics);
    quern_groth16_wtns *wtns = NULL;
    quern_groth16_witness witness;
    quern_groth16_proof proof;
    char *proof_json = NULL, *public_json = NULL;
    const bool failed = !publics || quern_groth16_wtns_open(input, vkey, &witness, &wtns) ||
                        quern_groth16_prove(key, &witness, publics, &proof) || /* which verifies it too */
                        quern_groth16_proof_json(vkey, publics, &proof, &proof_json, &public_json);
    if (!failed && prints)
        printf("%s\n%s\n", proof_json, public_json);
    quern_text_free(public_json);
    quern_text_free(proof_json);
    quern_groth16_wtns_close(wtns);
    free(publics);
    return !failed;
}

int main(void) {
    quern_context *context = NULL;
    quern_groth16_zkey *zkey = NULL;
    quern_groth16_key *key = NULL;
    bool failed = quern_groth16_zkey_open((quern_input){.path = "circuit.zkey"}, &zkey) ||
                  quern_context_create(NULL, &context) ||
                  quern_groth16_key_create(context, zkey, QUERN_GROTH16_MANY_PROOFS, &key);
    quern_groth16_zkey_close(zkey); /* the key has all that it needs */
    for (int i = 0; i < 3 && !failed; i++)
        failed = !prove(key, i == 2);
    if (failed)
        fprintf(stderr, "%s\n", quern_error());
    quern_groth16_key_destroy(key);
    quern_context_destroy(context);
    return failed;
}
