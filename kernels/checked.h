/* Assertions in the kernel language.
 *
 *   QK_STATIC_ASSERT(condition, "why");   at file scope: what generic code needs of its parameters
 *   QK_ASSERT(condition);                 a bound that a comment states
 *
 * QK_ASSERT is compiled only for the CPU, in a build with the CMake option QUERN_CHECKED, where a false
 * condition ends the process. Kernels trust the contents of buffers, so there an unreduced element from a
 * caller does too: that build is for tests. */
#ifndef QK_CHECKED_H
#define QK_CHECKED_H

#include "kernels/language.h"

#ifdef __cplusplus
#define QK_STATIC_ASSERT(condition, why) static_assert(condition, why)
#else
#define QK_STATIC_ASSERT(condition, why) __extension__ _Static_assert(condition, why)
#endif

#if defined(QUERN_CHECKED) && defined(QK_CPU)
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noinline, noreturn, unused)) void qk_broken(const char *function,
                                                                  const char *condition) {
    fprintf(stderr, "quern: a bound is broken in %s: %s\n", function, condition);
    abort();
}

#define QK_ASSERT(condition) ((condition) ? (void)0 : qk_broken(__func__, #condition))

/* For assertions on lane types: whether each word of an object is at most `most`. */
QK_CALLED_FUNCTION bool qk_words_at_most(const void *object, u64 bytes, u32 most) {
    for (u64 at = 0; at < bytes; at += sizeof most) {
        u32 word;
        __builtin_memcpy(&word, (const u8 *)object + at, sizeof word);
        if (word > most)
            return false;
    }
    return true;
}
#else
#define QK_ASSERT(condition) ((void)0)
#endif

#endif
