/* Entangles two qubits on the best device present, and samples them. */
#include <quern/sim.h>

#include <stdio.h>

int main(void) {
    const double r = 0.7071067811865476;
    const quern_complex hadamard[] = {{r, 0}, {r, 0}, {r, 0}, {-r, 0}};
    quern_context *context = NULL;
    quern_sim *sim = NULL;
    uint64_t shots[8];
    bool failed = quern_context_create(NULL, &context) ||
                  quern_sim_create(context, 2, QUERN_COMPLEX128, &sim) ||
                  quern_sim_matrix(sim, (unsigned[]){0}, 1, hadamard, QUERN_NO_CONTROLS) ||
                  quern_sim_cx(sim, 0, 1) || quern_sim_sample(sim, 8, shots);
    if (failed)
        fprintf(stderr, "%s\n", quern_error());
    for (int i = 0; i < 8 && !failed; i++) {
        printf("%d%d\n", (int)(shots[i] >> 1), (int)(shots[i] & 1));
        failed = shots[i] != 0 && shots[i] != 3; /* the two always agree */
    }
    quern_sim_destroy(sim);
    quern_context_destroy(context);
    return failed;
}
