/* A program for rapidsnark. It proves the files of the current folder, and prints the public signals. */
#include "prover.h"

#include <stdio.h>

int main(void) {
    static char wtns[4096], proof[2048], publics[2048], error[256];
    unsigned long long proof_size = sizeof proof, public_size = sizeof publics;
    FILE *file = fopen("witness.wtns", "rb");
    if (!file)
        return 1;
    const size_t wtns_size = fread(wtns, 1, sizeof wtns, file);
    fclose(file);
    const int result = groth16_prover_zkey_file("circuit.zkey", wtns, wtns_size, proof, &proof_size, publics,
                                                &public_size, error, sizeof error);
    puts(result == PROVER_OK ? publics : error);
    return result;
}
