/* Multi-scalar multiplication on G1. A sum that is off the curve is refused, which catches bases in another
 * layout. It does not catch bases chosen to deceive: check those with quern_g1_is_valid. */
#ifndef QUERN_BN254_MSM_H
#define QUERN_BN254_MSM_H

#include "quern/bn254/types.h"
#include "quern/team.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    QUERN_SCALARS_FR,       /* quern_fr */
    QUERN_SCALARS_INTEGERS, /* integers of 32 bytes, lowest byte first; any value */
} quern_scalar_form;

/* The sum of scalars[i] * bases[i], over the scalars, of which there may be any number; bases beyond them are
 * not read. `copies` is 1 for plain points, or what a table from quern_msm_precompute was made with.
 *
 * The call fits its scratch memory to what the device has left. Slices that wait in host memory and have no
 * room on the device pass through it in chunks. */
QUERN_API quern_status quern_msm(quern_g1 *sum, quern_slice bases, unsigned copies, quern_slice scalars,
                                 quern_scalar_form form);

/* The scratch memory with which that runs at full speed. */
QUERN_API uint64_t quern_msm_need(const quern_context *context, uint64_t count, unsigned copies);

/* Collective. Which of `count` points this rank should take, by the speed that the ranks measure the first
 * time. */
QUERN_API quern_status quern_msm_share(quern_context *context, uint64_t count, quern_share *share);

/* Collective. Each rank passes its own part, which needs no buffers if it is empty, and gets the whole sum.
 */
QUERN_API quern_status quern_msm_shared(quern_context *context, quern_g1 *sum, quern_slice bases,
                                        unsigned copies, quern_slice scalars, quern_scalar_form form);

enum { QUERN_MSM_MIN_COPIES = 12, QUERN_MSM_MAX_COPIES = 64 };

/* The number of copies that is fastest for MSMs of `count` points on this device. */
QUERN_API unsigned quern_msm_copies(const quern_context *context, uint64_t count);

/* Stores `copies` multiples of each point, which makes later MSMs faster. The table has `copies` times the
 * points' size, and any whole number of points' parts of it is a table too. */
QUERN_API quern_status quern_msm_precompute(quern_slice table, unsigned copies, quern_slice points);

/* multiples[i] = scalars[i] * point, with quern_fr scalars. This and the call above take up to 600 MiB of
 * scratch memory, and less where the device has less. */
QUERN_API quern_status quern_g1_multiples(quern_slice multiples, quern_g1 point, quern_slice scalars);

#ifdef __cplusplus
}
#endif
#endif
