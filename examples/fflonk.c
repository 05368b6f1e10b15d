/* Loads circuit.zkey once, makes three proofs of witness.wtns with it, and verifies them with vkey.json. The
 * files are in the current folder: try tests/fixtures/fflonk/tiny. */
#include <quern/fflonk.h>

#include <stdio.h>
#include <stdlib.h>

static bool prove(quern_fflonk_key *key, const quern_fflonk_circuit *circuit, const quern_fflonk_vkey *vkey) {
    quern_fr *publics = calloc(circuit->publics + 1, sizeof *publics);
    quern_fflonk_file *wtns = NULL;
    quern_fflonk_witness witness;
    quern_fflonk_proof proof; /* quern_fflonk_proof_save would write snarkjs's two files */
    const bool failed = !publics ||
                        quern_fflonk_wtns_open("witness.wtns", circuit, &witness, publics, &wtns) ||
                        quern_fflonk_prove(key, &witness, NULL, &proof) ||
                        quern_fflonk_verify(vkey, publics, circuit->publics, &proof, NULL);
    if (!failed) {
        uint8_t words[QUERN_FFLONK_WORDS][32];
        quern_fflonk_proof_words(vkey->dialect, &proof, words);
        printf("a valid proof, which starts 0x%02x%02x%02x%02x\n", words[0][0], words[0][1], words[0][2],
               words[0][3]);
    }
    quern_fflonk_file_close(wtns);
    free(publics);
    return !failed;
}

int main(void) {
    quern_context *context = NULL;
    quern_fflonk_file *zkey = NULL;
    quern_fflonk_key *key = NULL;
    quern_fflonk_circuit circuit;
    quern_fflonk_vkey vkey;
    bool failed = quern_fflonk_vkey_load("vkey.json", QUERN_FFLONK_SNARKJS, &vkey) ||
                  quern_fflonk_zkey_open("circuit.zkey", &circuit, &zkey) ||
                  quern_context_create(NULL, &context) || quern_fflonk_key_create(context, &circuit, &key);
    quern_fflonk_file_close(zkey); /* the key has all that it needs */
    for (int i = 0; i < 3 && !failed; i++)
        failed = !prove(key, &circuit, &vkey);
    if (failed)
        fprintf(stderr, "%s\n", quern_error());
    quern_fflonk_key_destroy(key);
    quern_context_destroy(context);
    return failed;
}
