/* Asynchronous copies from global to shared memory. On NVIDIA's cards from sm_80 on they pass through no
 * register, and run while the item does other work. Elsewhere each is done at once.
 *
 *   qk_copy_start(to, from)   starts to copy QK_COPY_BYTES, 16; both addresses are multiples of that
 *   qk_copy_commit()          makes a batch of the item's copies since its last batch, if only an empty one
 *   qk_copy_wait(pending)     waits until no more than the item's latest `pending` batches, a constant from 0
 *                             to 3, are still running
 *
 * All three are called within a phase. Until an item has waited for a copy, nothing may touch its destination
 * or write to its source; other items may do so after the next QK_BARRIER. To work on tile k while tile k + 1
 * arrives: start the latter's copies, commit, wait with 1 pending, and pass a barrier. */
#ifndef QK_GROUP_COPY_H
#define QK_GROUP_COPY_H

#include "kernels/lanes/quad.h"

#define QK_COPY_BYTES 16

#if defined(QK_CUDA) && __CUDA_ARCH__ >= 800

QK_FUNCTION void qk_copy_start(void *to, const void *from) {
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                     :
                     : "r"((u32)__cvta_generic_to_shared(to)), "l"(__cvta_generic_to_global(from))
                     : "memory");
}

QK_FUNCTION void qk_copy_commit(void) {
    __asm__ volatile("cp.async.commit_group;" : : : "memory");
}

QK_FUNCTION void qk_copy_wait(u32 pending) {
    if (pending == 0)
        __asm__ volatile("cp.async.wait_group 0;" : : : "memory");
    else if (pending == 1)
        __asm__ volatile("cp.async.wait_group 1;" : : : "memory");
    else if (pending == 2)
        __asm__ volatile("cp.async.wait_group 2;" : : : "memory");
    else
        __asm__ volatile("cp.async.wait_group 3;" : : : "memory");
}

#else

QK_FUNCTION void qk_copy_start(QK_LOCAL void *to, const QK_GLOBAL void *from) {
#ifdef QK_CPU
    __builtin_memcpy(to, from, QK_COPY_BYTES);
#else
    *(QK_LOCAL qk_quad *)to = *(const QK_GLOBAL qk_quad *)from;
#endif
}

QK_FUNCTION void qk_copy_commit(void) {}

/* The words that were copied may now be read as any type. In OpenCL a vector already aliases them all. */
QK_FUNCTION void qk_copy_wait(u32 pending) {
    (void)pending;
#if defined(QK_CUDA) || defined(QK_HIP)
    __asm__ volatile("" : : : "memory");
#endif
}

#endif
#endif
