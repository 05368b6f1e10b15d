/* Exchanges within a sub-group: items hand each other values, on most GPUs from register to register.
 *
 * A sub-group is QK_SUBGROUP_ITEMS consecutive items, 32 on every device whatever the width of its waves, so
 * a kernel gives the same result everywhere. An item's lane is its number modulo 32. A kernel that uses this
 * header runs in groups of whole sub-groups, of at most 256 items.
 *
 *   QK_EXCHANGE_ROOM(T);   once, in the outermost block of the kernel's body: T is the largest type that it
 *                          exchanges. Where exchanges go through shared memory this takes 256 T of it, beside
 *                          what the launch asks for; elsewhere nothing
 *   QK_EXCHANGE(T, i, to, value, lane);
 *                          for each item i, sets `to` to what `value` is for the item in lane `lane` % 32 of
 *                          its sub-group. The last three are expressions in i, and `to` may be the variable
 *                          that `value` reads
 *   QK_SUBGROUP_REDUCE(T, x, combine);
 *                          replaces the private variable x of each item with that of its whole sub-group,
 *                          joined by the commutative function or macro combine(T, T). The order is fixed, so
 *                          all items get the same bits, of floating-point sums too. QK_ADD is one such macro
 *   QK_SUBGROUP_MAY(x)     true if the private bool x is for any item of the sub-group, and perhaps
 *                          otherwise: a test for skipping work. What it guards may have phases and exchanges,
 *                          but no QK_BARRIER, and must be harmless where x is false
 *
 * All but the first stand between phases, and are reached by the whole group. They are no barriers for
 * memory. T is any type whose size is a multiple of 4 bytes. To sum a number over a sub-group:
 *
 *   QK_EXCHANGE_ROOM(float);
 *   QK_PRIVATE(float, sum);
 *   QK_FOR_ITEMS (i) { QK_OWN(sum, i) = numbers[i]; }
 *   QK_SUBGROUP_REDUCE(float, sum, QK_ADD);
 *
 * QK_SHUFFLES is defined where an exchange is an instruction. There, within a phase, qk_shuffle(word, lane)
 * exchanges one u32. */
#ifndef QK_GROUP_EXCHANGE_H
#define QK_GROUP_EXCHANGE_H

#include "kernels/language.h"

#define QK_SUBGROUP_ITEMS 32
#define QK_ADD(a, b) ((a) + (b))

#if defined(__NVCC__) || defined(QK_CUDA) || defined(QK_PTX)
#define QK_SHUFFLES 1

/* On NVIDIA's cards: only the lanes in the mask `callers` take part. */
QK_FUNCTION u32 qk_shuffle_among(u32 callers, u32 word, u32 lane) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(lane), "r"(callers));
    return word;
}

QK_FUNCTION u32 qk_shuffle(u32 word, u32 lane) {
    return qk_shuffle_among(~0U, word, lane);
}

#elif defined(QK_HIP)
#define QK_SHUFFLES 1

/* A wave of 64 is two sub-groups. One of 32 ignores the bit that tells those apart. */
QK_FUNCTION u32 qk_shuffle(u32 word, u32 lane) {
    const u32 source = (__builtin_amdgcn_workitem_id_x() & 32) | (lane & 31);
    return (u32)__builtin_amdgcn_ds_bpermute((int)(4 * source), (int)word);
}
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#ifdef QK_SHUFFLES

#define QK_EXCHANGE_ROOM(T) (void)sizeof(T)
#define QK_EXCHANGE(T, i, to, value, lane)                                                                   \
    QK_FOR_ITEMS (i) {                                                                                       \
        union {                                                                                              \
            T whole;                                                                                         \
            u32 words[sizeof(T) / 4];                                                                        \
        } qk_passed;                                                                                         \
        qk_passed.whole = value;                                                                             \
        const u32 qk_lane = lane;                                                                            \
        QK_UNROLL                                                                                            \
        for (u32 qk_word = 0; qk_word < sizeof(T) / 4; qk_word++)                                            \
            qk_passed.words[qk_word] = qk_shuffle(qk_passed.words[qk_word], qk_lane);                        \
        to = qk_passed.whole;                                                                                \
    }                                                                                                        \
    (void)0
#define QK_SUBGROUP_MAY(x) qk_any(x)

#else

/* The plain form: all items leave their values in an array, and then each takes one. Where one thread runs
 * the whole group the array is on its stack. */
#if defined(QK_CPU) || defined(QK_ROLLED)
#define QK_EXCHANGE_ROOM(T) (void)sizeof(T)
#define QK_ROOM_FOR(T, name) T name[256]
#else
#define QK_EXCHANGE_ROOM(T) __local T qk_room[256] __attribute__((aligned(16)))
#define QK_ROOM_FOR(T, name)                                                                                 \
    QK_LOCAL T *const name = (QK_LOCAL T *)qk_room;                                                          \
    (void)sizeof(char[sizeof(T) <= sizeof qk_room[0] ? 1 : -1]) /* or T is larger than QK_EXCHANGE_ROOM's */
#endif

#define QK_EXCHANGE(T, i, to, value, lane)                                                                   \
    do {                                                                                                     \
        QK_ROOM_FOR(T, qk_given);                                                                            \
        QK_FOR_ITEMS (i) {                                                                                   \
            qk_given[i] = value;                                                                             \
        }                                                                                                    \
        QK_BARRIER();                                                                                        \
        QK_FOR_ITEMS (i) {                                                                                   \
            to = qk_given[(i & ~31U) | ((lane) & 31U)];                                                      \
        }                                                                                                    \
        QK_BARRIER();                                                                                        \
    } while (0)
#define QK_SUBGROUP_MAY(x) ((void)(x), true)

#endif

#define QK_SUBGROUP_REDUCE(T, x, combine)                                                                    \
    do {                                                                                                     \
        QK_PRIVATE(T, qk_other);                                                                             \
        QK_UNROLL                                                                                            \
        for (u32 qk_step = QK_SUBGROUP_ITEMS / 2; qk_step != 0; qk_step /= 2) {                              \
            QK_EXCHANGE(T, qk_item, QK_OWN(qk_other, qk_item), QK_OWN(x, qk_item), qk_item ^ qk_step);       \
            QK_FOR_ITEMS (qk_item) {                                                                         \
                QK_OWN(x, qk_item) = combine(QK_OWN(x, qk_item), QK_OWN(qk_other, qk_item));                 \
            }                                                                                                \
        }                                                                                                    \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

#endif
