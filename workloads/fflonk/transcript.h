/* The Keccak transcripts of both dialects, and the caller's, behind one interface. */
#ifndef QN_FFLONK_TRANSCRIPT_H
#define QN_FFLONK_TRANSCRIPT_H

#include "quern/fflonk/types.h"
#include "workloads/fflonk/keccak.h"

/* Set the first two fields, and start the rest from zeros. */
struct qn_transcript {
    quern_fflonk_dialect dialect;
    const quern_fflonk_transcript *callers; /* or NULL */
    struct qn_keccak keccak;                /* snarkjs */
    uint8_t states[2][QN_KECCAK_BYTES];     /* ZKsync */
    uint32_t challenges;
};

void qn_transcript_scalar(struct qn_transcript *transcript, quern_fr scalar);
void qn_transcript_point(struct qn_transcript *transcript, quern_g1 point);
quern_fr qn_transcript_challenge(struct qn_transcript *transcript);

#endif
