/* Keccak-256 as Ethereum has it: SHA3-256 with the original padding. */
#ifndef QN_FFLONK_KECCAK_H
#define QN_FFLONK_KECCAK_H

#include <stddef.h>
#include <stdint.h>

enum { QN_KECCAK_BYTES = 32 };

/* Start from zeros. */
struct qn_keccak {
    uint64_t lanes[25];
    unsigned filled; /* bytes of the current block */
};

void qn_keccak_absorb(struct qn_keccak *keccak, const void *data, size_t bytes);

/* Leaves `keccak` ready for another message. */
void qn_keccak_finish(struct qn_keccak *keccak, uint8_t digest[QN_KECCAK_BYTES]);

#endif
