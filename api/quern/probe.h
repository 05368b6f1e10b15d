/* The probe: small kernels that measure and check the primitives which the other kernels are built on.
 *
 * The buffers of one call are distinct, belong to one context, and hold little-endian numbers from their
 * first byte. Every bit pattern is valid input, and every device gives the same integers. A call takes no
 * memory besides its buffers. It starts the work on the context's working stream and may return before it is
 * done. */
#ifndef QUERN_PROBE_H
#define QUERN_PROBE_H

#include "quern/device.h"

#ifdef __cplusplus
extern "C" {
#endif

#define QUERN_PROBE_MAX_COUNT 0xFFFFFFFF
#define QUERN_PROBE_MAX_ROUNDS 65536
#define QUERN_PROBE_MAX_LOG_BINS 24

/* For each of `count` 32-bit words, `rounds` times: (a, b) becomes (a + twiddle * b, a - twiddle * b) modulo
 * 2^31 - 1. The results are reduced, after no rounds too. */
QUERN_API quern_status quern_probe_butterfly(quern_buffer *a, quern_buffer *b, quern_buffer *twiddles,
                                             uint64_t count, uint32_t rounds);

/* Sets each of the 2^log_bins 32-bit words of `bins` to how many of the `count` 32-bit keys have its index as
 * their low bits. Up to 2^12 bins are counted in shared memory, and more in global memory. */
QUERN_API quern_status quern_probe_histogram(quern_buffer *bins, quern_buffer *keys, uint64_t count,
                                             unsigned log_bins);

/* For each of `count` 256-bit numbers, `rounds` times: a becomes the Montgomery product a * b / 2^256 modulo
 * the order of the BN254 group. The results are reduced, after no rounds too. */
QUERN_API quern_status quern_probe_product(quern_buffer *a, quern_buffer *b, uint64_t count, uint32_t rounds);

/* Cuts `count` 64-bit numbers into runs of 32, of which the last may be shorter. Each number becomes the sum
 * of its run up to and with itself, and the same element of `totals` the sum of the whole run, modulo 2^64.
 */
QUERN_API quern_status quern_probe_scan(quern_buffer *numbers, quern_buffer *totals, uint64_t count);

/* Adds `count` matrix products A B to as many matrices of `sums`, each 16 rows of 8 32-bit words, modulo
 * 2^32. For each product `factors` has the 16 rows of A and then the 8 columns of B, each 32 unsigned bytes.
 */
QUERN_API quern_status quern_probe_byte_tiles(quern_buffer *sums, quern_buffer *factors, uint64_t count);

/* The same for doubles, of which a row of A or a column of B has 8. Devices round differently, so a
 * cross-check agrees only where all is exact, as with small integers. One without doubles gives QUERN_DEVICE.
 */
QUERN_API quern_status quern_probe_double_tiles(quern_buffer *sums, quern_buffer *factors, uint64_t count);

#ifdef __cplusplus
}
#endif
#endif
