/* Multi-scalar multiplication on G1 and G2. A sum that is off the curve is refused, which catches bases in
 * another layout. It does not catch bases chosen to deceive: check those with quern_g1_is_valid or
 * quern_g2_is_valid. */
#ifndef QUERN_BN254_MSM_H
#define QUERN_BN254_MSM_H

#include "quern/bn254/types.h"
#include "quern/msm.h"
#include "quern/team.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The sum of scalars[i] * bases[i], over the scalars, of which there may be any number; bases beyond them are
 * not read. `copies` is 1 for plain points, or what a table from quern_msm_precompute was made with.
 *
 * The call fits its scratch memory to what the device has left. Slices that wait in host memory and have no
 * room on the device pass through it in chunks. */
QUERN_API quern_status quern_msm(quern_g1 *sum, quern_slice bases, unsigned copies, quern_slice scalars,
                                 quern_scalar_form form);

/* The same in one call, on `count` plain points and scalars in ordinary host memory. The CPU reads arrays
 * that are aligned to 16 bytes where they lie. Otherwise they are copied to the device, under any policy in
 * pieces if it has too little room. Keep bases that serve many sums in a buffer instead. */
QUERN_API quern_status quern_msm_host(quern_context *context, quern_g1 *sum, const quern_g1 *bases,
                                      const void *scalars, size_t count, quern_scalar_form form);

/* The scratch memory with which either runs at full speed. */
QUERN_API uint64_t quern_msm_need(const quern_context *context, uint64_t count, unsigned copies);

/* Collective. Which of `count` points this rank should take, by the speed that the ranks measure the first
 * time. */
QUERN_API quern_status quern_msm_share(quern_context *context, uint64_t count, quern_share *share);

/* Collective. Each rank passes its own part, which needs no buffers if it is empty, and gets the whole sum.
 */
QUERN_API quern_status quern_msm_shared(quern_context *context, quern_g1 *sum, quern_slice bases,
                                        unsigned copies, quern_slice scalars, quern_scalar_form form);

/* The number of copies that is fastest for MSMs of `count` points on this device. */
QUERN_API unsigned quern_msm_copies(const quern_context *context, uint64_t count);

/* Stores `copies` multiples of each point, which makes later MSMs faster. The table has `copies` times the
 * points' size, and any whole number of points' parts of it is a table too. */
QUERN_API quern_status quern_msm_precompute(quern_slice table, unsigned copies, quern_slice points);

/* multiples[i] = scalars[i] * point, with quern_fr scalars. This and the call above take up to 600 MiB of
 * scratch memory, and less where the device has less. */
QUERN_API quern_status quern_g1_multiples(quern_slice multiples, quern_g1 point, quern_slice scalars);

/* The same on G2, whose points have 128 bytes. quern_msm_share and quern_msm_copies serve it too, and the
 * last two calls take up to 1,100 MiB. Points are not checked to be in the subgroup. */
QUERN_API quern_status quern_msm_g2(quern_g2 *sum, quern_slice bases, unsigned copies, quern_slice scalars,
                                    quern_scalar_form form);
QUERN_API quern_status quern_msm_g2_host(quern_context *context, quern_g2 *sum, const quern_g2 *bases,
                                         const void *scalars, size_t count, quern_scalar_form form);
QUERN_API uint64_t quern_msm_g2_need(const quern_context *context, uint64_t count, unsigned copies);
QUERN_API quern_status quern_msm_g2_shared(quern_context *context, quern_g2 *sum, quern_slice bases,
                                           unsigned copies, quern_slice scalars, quern_scalar_form form);
QUERN_API quern_status quern_msm_g2_precompute(quern_slice table, unsigned copies, quern_slice points);
QUERN_API quern_status quern_g2_multiples(quern_slice multiples, quern_g2 point, quern_slice scalars);

#ifdef __cplusplus
}
#endif
#endif
