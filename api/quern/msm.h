/* What the multi-scalar multiplications of all curves share. quern/bn254/msm.h and quern/bls12_381.h have the
 * calls. */
#ifndef QUERN_MSM_H
#define QUERN_MSM_H

typedef enum {
    QUERN_SCALARS_FR,       /* elements of the curve's Fr, such as quern_fr */
    QUERN_SCALARS_INTEGERS, /* integers of 32 bytes, lowest byte first; any value */
} quern_scalar_form;

/* How many multiples of each point a precomputed table may have. */
enum { QUERN_MSM_MIN_COPIES = 12, QUERN_MSM_MAX_COPIES = 64 };

#endif
