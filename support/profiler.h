/* Named ranges on the calling thread, for a profiler that listens to NVIDIA's NVTX or AMD's ROCTx. */
#ifndef QN_SUPPORT_PROFILER_H
#define QN_SUPPORT_PROFILER_H

#include <stdatomic.h>
#include <stdbool.h>

extern atomic_bool qn_profilers_are_absent;

bool qn_find_profilers(void);

/* The first call looks for them. */
static inline bool qn_has_profiler(void) {
    return !atomic_load_explicit(&qn_profilers_are_absent, memory_order_acquire) && qn_find_profilers();
}

/* After qn_has_profiler. Without a profiler they do nothing. */
void qn_profiler_push(const char *name);
void qn_profiler_pop(void);

#endif
