/* The first argument of every HIP kernel, as the host and the device both see it. */
#ifndef QK_HIP_FRAME_H
#define QK_HIP_FRAME_H

#include "kernels/launch.h"

/* HIP starts fewer than 2^32 items at once, so a launch may run in parts, each told its first group. */
struct __attribute__((aligned(16))) qk_frame {
    void *buffers[QK_MAX_BUFFERS];
    const void *table;
    u32 first_group, groups, items;
};

#endif
