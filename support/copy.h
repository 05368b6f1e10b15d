/* Copies and fills host memory on a pool's threads. */
#ifndef QN_SUPPORT_COPY_H
#define QN_SUPPORT_COPY_H

#include "support/threads.h"

/* memcpy and memset, on all the threads where that pays. */
void qn_parallel_copy(struct qn_threads *threads, void *to, const void *from, uint64_t bytes);
void qn_parallel_fill(struct qn_threads *threads, void *to, uint8_t value, uint64_t bytes);

/* The rest write past the caches where the processor can. A card
 * reads lines that are dirty in the cores' caches at half of the bus's speed or less. */
void qn_copy_uncached(void *to, const void *from, uint64_t bytes);
void qn_parallel_copy_uncached(struct qn_threads *threads, void *to, const void *from, uint64_t bytes);

/* Arrays of one size, taken end to end. */
struct qn_parts {
    const void *const *starts;
    uint64_t bytes_each;
};

/* Copies their bytes from `at` on. */
void qn_parallel_gather_uncached(struct qn_threads *threads, void *to, struct qn_parts from, uint64_t at,
                                 uint64_t bytes);

#endif
