/* circom's circuit file: constraints A * B = C, where A, B and C are sums of wires times coefficients. */
#ifndef QN_FORMATS_R1CS_H
#define QN_FORMATS_R1CS_H

#include "formats/iden3.h"

/* Start it as zeros, and close its input whatever happens. */
struct qn_r1cs {
    struct qn_input input;
    struct qn_iden3 file;
    const struct qn_pairing_curve *curve; /* set this before opening it, to refuse any other */
    quern_r1cs_info info;
    struct qn_cursor constraints; /* three sums each, once they are loaded */
};

/* Opens the file, and reads its header into `info`. */
quern_status qn_r1cs_open(struct qn_r1cs *r1cs, const char *path);

/* Loads the constraints. Refuses custom gates, as the constraints are then not the whole circuit. */
quern_status qn_r1cs_load(struct qn_r1cs *r1cs, struct qn_threads *threads);

/* These read a sum, which is its count, and then so many terms. A coefficient is a plain integer below r. */
quern_status qn_r1cs_take_count(struct qn_cursor *constraints, uint32_t *count);
quern_status qn_r1cs_take_term(const struct qn_r1cs *r1cs, struct qn_cursor *constraints, uint32_t *wire,
                               u256 *coefficient);

/* Gives the status back, with the constraint's number before the message of a failure. After the last
 * constraint it also refuses any more. */
quern_status qn_r1cs_end_constraint(const struct qn_r1cs *r1cs, const struct qn_cursor *constraints,
                                    uint32_t index, quern_status status);

#endif
