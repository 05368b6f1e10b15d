/* What the fflonk prover and verifier both do on the host: the challenges, the hints and the final check. */
#ifndef QN_FFLONK_PROTOCOL_H
#define QN_FFLONK_PROTOCOL_H

#include "workloads/fflonk/dialect.h"
#include "workloads/fflonk/transcript.h"

/* One run of the protocol. Each round takes what the proof has so far, and draws the next challenges. */
struct qn_protocol {
    const quern_fflonk_vkey *vkey;
    const struct qn_dialect *dialect;
    const quern_fr *publics;
    struct qn_transcript transcript;
    quern_fr omega;
    quern_fr beta, gamma, seed, xi, alpha, y;
    /* What W', the hints and the final check divide by. They are set with y. */
    quern_fr n, v; /* V(xi) = xi^n - 1 */
    quern_fr gap;  /* xi - xi omega */
    quern_fr z[3]; /* Zi(y) */
};

/* Which evaluation stands at a place in the dialect's transcript and files. */
unsigned qn_evaluation_at(quern_fflonk_dialect dialect, unsigned place);

/* A primitive cube root of 1; and the power of omega, of order 2^log_size, whose cube is omega. */
quern_fr qn_cube_root_of_unity(void);
quern_fr qn_cube_root_of_omega(quern_fr omega, unsigned log_size);

/* Starts a run, for a key whose dialect and size have been checked. The arguments outlive the protocol.
 * `transcript` may be NULL. */
quern_status qn_protocol_start(struct qn_protocol *protocol, const quern_fflonk_vkey *vkey,
                               const quern_fr *publics, const quern_fflonk_transcript *transcript);

void qn_protocol_after_c1(struct qn_protocol *protocol, const quern_fflonk_proof *proof); /* beta, gamma */
void qn_protocol_after_c2(struct qn_protocol *protocol, const quern_fflonk_proof *proof); /* seed, xi */
void qn_protocol_after_evaluations(struct qn_protocol *protocol, const quern_fflonk_proof *proof); /* alpha */
void qn_protocol_after_w(struct qn_protocol *protocol, const quern_fflonk_proof *proof);           /* y */

/* These three follow the last round. */
void qn_protocol_hints(const struct qn_protocol *protocol, quern_fr hints[QUERN_FFLONK_MAX_HINTS]);

/* What snarkjs 0.6 gave for the hint `inv`. */
quern_fr qn_protocol_older_hint(const struct qn_protocol *protocol, quern_fr inv);

/* The pairing equation. */
bool qn_protocol_accepts(const struct qn_protocol *protocol, const quern_fflonk_proof *proof);

#endif
