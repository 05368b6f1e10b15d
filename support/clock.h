/* A monotonic clock. */
#ifndef QN_SUPPORT_CLOCK_H
#define QN_SUPPORT_CLOCK_H

#include <time.h>

static inline double qn_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
