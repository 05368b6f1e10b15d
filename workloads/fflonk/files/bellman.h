/* Points as ZKsync's bellman stores them: coordinates as words, the imaginary part first in G2. The point at
 * infinity is the byte 0x40, then zeros. */
#ifndef QN_FFLONK_BELLMAN_H
#define QN_FFLONK_BELLMAN_H

#include "workloads/fflonk/files/file.h"

/* Decodes a point of G1. False unless it is valid. */
bool qn_bellman_read_g1(quern_g1 *point, const uint8_t bytes[sizeof(quern_g1)]);

/* Reads the generator of G2 and tau times it, with which the setup and the CRS both end. Without `as_words`
 * they are stored as quern_g2 holds them, and the caller checks that the second is in G2. */
quern_status qn_bellman_read_g2s(struct qn_input *input, bool as_words, quern_g2 *tau_g2);

/* Reads a big-endian count, of 4 or 8 bytes. */
quern_status qn_bellman_read_count(struct qn_input *input, size_t bytes, uint64_t *count);

/* Write what the above read. A failure stays with the output. */
void qn_bellman_put_g1(struct qn_output *output, quern_g1 point);
void qn_bellman_put_g2s(struct qn_output *output, quern_g2 tau_g2);

#endif
