/* A proving key on its device, as the prover's files see it. */
#ifndef QN_GROTH16_KEY_H
#define QN_GROTH16_KEY_H

#include "workloads/groth16/zkey.h"

#include "algebra/msm/msm.h"
#include "quern/ntt.h"
#include "quern/team.h"
#include "runtime/job.h"
#include "workloads/groth16/rows.h"

/* A list of points, or a rank's share of it. It may wait in host memory. */
struct qn_base_table {
    quern_share share; /* of the scalars */
    unsigned copies;
    quern_buffer *points; /* NULL if the share is empty */
};

struct quern_groth16_key {
    quern_context *context;
    struct qn_job *job;
    bool is_shared;
    quern_groth16_vkey *vkey;
    qn_point beta_in_g1, delta_in_g1;
    struct qn_base_table bases[QN_BASES];
    /* Only a rank with a share of H makes the quotient, and has the rest. */
    const struct qn_groth16_rows *rows;
    quern_ntt_domain *domain;
    u256 inverse_shift;  /* the coset is the rows times the square root of omega, and this is that root's
                            inverse */
    quern_buffer *terms; /* may wait in host memory */
    uint64_t part_bytes; /* they are used a part at a time, and each part is in order */
};

/* matrix.c */

/* Fills key->terms, checks them, and sorts any part that needs it. */
quern_status qn_matrix_load(quern_groth16_key *key, const quern_groth16_zkey *zkey);

/* Sets a = A w and b = B w. */
quern_status qn_matrix_apply(const quern_groth16_key *key, quern_slice vectors, quern_slice witness);

/* The device memory that this takes beside its arguments and the terms. */
uint64_t qn_matrix_need(uint64_t terms);

/* The key's part_bytes, where the terms stay on the device or where they do not. */
uint64_t qn_matrix_part_bytes(unsigned log_size, bool stay);

#endif
