/* Keeps a key of risc0-groth16-sys on the card. Its public call uploads the key for each proof, so this uses
 * the classes behind that call. An error of theirs ends the program. */
#include "ffi.cu"

struct Resident {
    SRS key;
    groth16_prover prover;

    Resident(const uint8_t *zkey, size_t bytes) : key(0, zkey, bytes), prover(key) {}
};

extern "C" Resident *resident_load(const uint8_t *zkey, size_t bytes) noexcept {
    return new Resident(zkey, bytes);
}

extern "C" void resident_drop(Resident *it) noexcept {
    delete it;
}

/* Gives the coordinates of a, c and b as integers. */
extern "C" void resident_prove(Resident *it, const fr_t *witness, fp_t coordinates[8]) noexcept {
    const groth16_proof proof = it->prover.prove(witness);
    memcpy((void *)coordinates, &proof, sizeof proof);
    for (int k = 0; k < 8; k++)
        coordinates[k].from();
}
