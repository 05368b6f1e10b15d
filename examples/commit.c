/* A KZG commitment on BLS12-381, from arrays in ordinary memory: an NTT turns a polynomial's values into its
 * coefficients, an MSM commits to those, and a pairing checks the claim that the first value is 100. */
#include <quern/bls12_381.h>

#include <stdio.h>

typedef quern_bls12_381_fr fr;
typedef quern_bls12_381_g1 g1;
typedef quern_bls12_381_g2 g2;

enum { LOG_SIZE = 6, SIZE = 1 << LOG_SIZE };

static quern_status commit_and_open(quern_context *context, const g1 *powers, g1 *commitment, g1 *opening) {
    fr polynomial[SIZE], quotient[SIZE] = {0};
    for (int i = 0; i < SIZE; i++)
        polynomial[i] = quern_bls12_381_fr_of(100 + i * i);
    const fr root = quern_bls12_381_fr_root_of_unity(7, LOG_SIZE);
    quern_status status =
        quern_bls12_381_ntt_inverse_host(context, polynomial, LOG_SIZE, root, NULL, QUERN_NTT_NATURAL);
    if (status == QUERN_OK)
        status = quern_bls12_381_msm_host(context, commitment, powers, polynomial, SIZE, QUERN_SCALARS_FR);

    /* The first value is at 1, so the opening commits to the quotient by X - 1. */
    for (int i = SIZE - 1; i > 0; i--)
        quotient[i - 1] = quern_bls12_381_fr_add(polynomial[i], quotient[i]);
    if (status == QUERN_OK)
        status = quern_bls12_381_msm_host(context, opening, powers, quotient, SIZE, QUERN_SCALARS_FR);
    return status;
}

static g1 minus(g1 point, uint64_t times) {
    return quern_bls12_381_g1_mul(point, quern_bls12_381_fr_sub((fr){{0}}, quern_bls12_381_fr_of(times)));
}

int main(void) {
    /* Real powers come from a ceremony, after which nobody knows tau. */
    const fr tau = quern_bls12_381_fr_of(123456789);
    const g2 in_g2[2] = {quern_bls12_381_g2_generator(),
                         quern_bls12_381_g2_mul(quern_bls12_381_g2_generator(), tau)};
    g1 powers[SIZE] = {quern_bls12_381_g1_generator()}, commitment, opening;
    for (int i = 1; i < SIZE; i++)
        powers[i] = quern_bls12_381_g1_mul(powers[i - 1], tau);

    quern_context *context = NULL;
    const bool failed =
        quern_context_create(NULL, &context) || commit_and_open(context, powers, &commitment, &opening);
    if (failed)
        fprintf(stderr, "%s\n", quern_error());
    quern_context_destroy(context);
    if (failed)
        return 1;

    /* commitment - 100 + opening = tau * opening */
    const g1 in_g1[2] = {
        quern_bls12_381_g1_add(quern_bls12_381_g1_add(commitment, minus(powers[0], 100)), opening),
        minus(opening, 1)};
    const bool holds = quern_bls12_381_pairing_check(in_g1, in_g2, 2);
    puts(holds ? "the opening is valid" : "the opening is not valid");
    return !holds;
}
