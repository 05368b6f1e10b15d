/* One proof in the making. prover.c has the rounds; the files named below have their steps. */
#ifndef QN_FFLONK_PROVER_H
#define QN_FFLONK_PROVER_H

#include "workloads/fflonk/key.h"
#include "workloads/fflonk/protocol.h"

/* Polynomials have the numbers of their evaluations, up to QUERN_FFLONK_Z; then come these. */
enum { QN_PI = QUERN_FFLONK_Z + 1, QN_T0, QN_T1, QN_T2, QN_POLYNOMIALS };
enum { QN_NO_POLYNOMIAL = QN_POLYNOMIALS };

enum { QN_ROWS = 0 }; /* the domain that is no coset */

struct qn_prover {
    quern_fflonk_key *key;
    struct qn_protocol protocol;
    quern_fr *publics;
    /* Buffers come and go, and all that are left are destroyed at the end. The key has its
     * own polynomials'. */
    quern_buffer *polynomials[QN_POLYNOMIALS];
    quern_buffer *values[QN_DOMAINS][QN_PI];
    quern_buffer *work;
    quern_buffer *combined; /* what is committed to next */
    unsigned requested;     /* the key's polynomial that the feed has */
    quern_fr blinding[3];
};

/* polynomials.c */

/* A polynomial's coefficients. Unless the key is roomy, its own last only until the next call, and the
 * polynomial `then` starts on its way to the device meanwhile. */
quern_status qn_coefficients(struct qn_prover *prover, unsigned which, unsigned then, quern_slice *slice);

/* Gives back the memory that the key's polynomials came through. */
void qn_stop_feeding(struct qn_prover *prover);

/* A polynomial's values on a domain, which are made unless they were kept. */
quern_status qn_values(struct qn_prover *prover, unsigned which, unsigned domain, quern_slice *slice);
void qn_values_done(struct qn_prover *prover, unsigned which, unsigned domain);

/* The points of a domain are this times the powers of omega. */
quern_fr qn_shift_of(unsigned domain);

quern_status qn_to_coefficients(const quern_fflonk_key *key, unsigned domain, quern_slice polynomial,
                                quern_slice values);

/* Draws prover->blinding anew. */
quern_status qn_draw_blinding(struct qn_prover *prover);

/* commit.c: commits to prover->combined, which is C1, C2, W or W' as `commitment` is 0 to 3. */
enum { QN_COMMITMENTS = 4 };
quern_status qn_commit(struct qn_prover *prover, unsigned commitment, quern_g1 *point);

/* What the other ranks of a team do meanwhile. */
quern_status qn_help_to_commit(struct qn_prover *prover);

/* bases.c: commits to C2 in another way, for a key that serves many proofs. It leaves prover->combined. */
bool qn_folding_pays(const quern_fflonk_key *key);
quern_status qn_commit_folded(struct qn_prover *prover, quern_g1 *point);

/* witness.c */

/* Refuses a witness with other counts than the key's. */
quern_status qn_check_witness(const quern_fflonk_key *key, const quern_fflonk_witness *witness);

/* a, b and c, and prover->publics. */
quern_status qn_make_wires(struct qn_prover *prover, const quern_fflonk_witness *witness);

/* quotients.c */

/* Refuses a witness that does not satisfy the gates. */
quern_status qn_make_t0(struct qn_prover *prover);
quern_status qn_make_z(struct qn_prover *prover);
quern_status qn_make_t1_and_t2(struct qn_prover *prover);

#endif
