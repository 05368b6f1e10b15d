/* The kernel language: the C that nvcc, the HIP compiler, OpenCL C and the host compiler all accept. This
 * file is its contract; backends/NAME/language.h, which the build puts before each module, spells it for a
 * target.
 *
 * A kernel is a program for one group of items, in phases. On a GPU a group is a thread block and an item is
 * a thread. On the CPU a group is one thread, and each phase is a loop over the items.
 *
 *   QK_KERNEL(name, Args, max_items) {...}
 *                          `args` is a const Args: numbers, with no pointers and no padding between them
 *   QK_BUFFERS((T, a)(U, b));
 *                          first in a kernel's body: names the launch's buffers, in order, as QK_GLOBAL T *a
 *                          and so on
 *   QK_TABLE(T)            the launch's table, as QK_CONSTANT T *; fastest when all items read one place
 *   QK_SHARED(T)           the group's shared memory, as QK_LOCAL T *; aligned for any type, junk at first
 *   QK_GROUP, QK_GROUPS    this group's number, and how many the launch has
 *   QK_ITEMS               the items in a group
 *   QK_FIRST               the items in the groups before this one, as a u64
 *   QK_FOR_ITEMS(i) {...}  a phase, with `u32 i` the item; no break, continue or return out of it
 *   QK_FOR_EACH(at, count) {...}
 *                          a phase of a launch by `count`, with `u64 at` the item's thing; it may continue
 *   QK_FOR_LANES(at, left, count) {...}
 *                          the same, QK_U32_LANES things at a time: those from `at`, but at most `left`
 *   QK_BARRIER();          between phases, where items touch what others touched in shared or global memory;
 *                          reached by the whole group
 *   QK_PRIVATE(T, x);      a variable for each item that outlives a phase, used as QK_OWN(x, i); for kernels
 *                          of at most 256 items, or a user's 1,024
 *   QK_FUNCTION            starts a helper, which is always inlined
 *   QK_LARGE_FUNCTION      starts one that only a GPU inlines: on a CPU its copies are slow to compile
 *   QK_CALLED_FUNCTION     starts one that is never inlined: a long one with many callers
 *   QK_BUILD_FLAGS(where, "flags")
 *                          on a line of its own: the module's flags for a back end (cuda), a target (avx2)
 *                          or the host's compiler on a kind of processor (x86_64)
 *   QK_UNROLL, QK_NO_UNROLL   before a loop
 *   QK_IN_MEMORY(pointer); on a CPU, keeps the local array that it points to on the stack; for an array with
 *                          more vectors than there are registers, which compilers otherwise copy about
 *
 * Code outside a phase runs alike for the whole group, and writes nothing but its own variables. OpenCL C has
 * no variadic macros, no function pointers, and no pointer without its address space.
 *
 * Primitives:
 *   qk_popcount(u64)
 *   qk_any(bool)           true if it is for this item, and perhaps if it is for a neighbour: a test for
 *                          skipping work that keeps a wave together; reached by the whole group
 *   qk_atomic_add(QK_GLOBAL u32 *, u32), qk_atomic_add_shared(QK_LOCAL u32 *, u32)   give the old value
 *
 * QK_VECTOR_BYTES is the width of lane types: 0 on a GPU, where a lane type is a scalar. Headers in
 * kernels/lanes/ build the lane types on it. */
#ifndef QK_LANGUAGE_H
#define QK_LANGUAGE_H

#include "kernels/launch.h"

#ifndef QK_ENTRY
#error "a back end's language.h must come before a module"
#endif

#if QK_VECTOR_BYTES || defined(QK_ROLLED)
#define QK_LARGE_FUNCTION QK_CALLED_FUNCTION
#else
#define QK_LARGE_FUNCTION QK_FUNCTION
#endif

#define QK_BUILD_FLAGS(where, flags) /* the build reads it */

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
/* Each kernel of a user's module has a second one, which tells the host what a launch of the first must keep
 * to. */
#ifdef QK_USERS_MODULE
#define QK_KERNEL(name, Args, max_items)                                                                     \
    QK_ENTRY(limits_of_##name, u32, 1) {                                                                     \
        QK_BUFFER_AT(0, u32)[args] = sizeof(Args);                                                           \
        QK_BUFFER_AT(0, u32)[args + 1] = max_items;                                                          \
    }                                                                                                        \
    QK_ENTRY(name, Args, max_items)
#else
#define QK_KERNEL QK_ENTRY
#endif

/* A back end defines QK_BUFFER_AT(k, T). Each macro here declares one buffer and calls the next on what
 * follows, and the last call is pasted away. */
#define QK_BUFFERS(list) QK_END_LIST(QK_NAME_0 list)
#define QK_NAME(k, T, name) __attribute__((unused)) QK_GLOBAL T *const name = QK_BUFFER_AT(k, T);
#define QK_NAME_0(T, name) QK_NAME(0, T, name) QK_NAME_1
#define QK_NAME_1(T, name) QK_NAME(1, T, name) QK_NAME_2
#define QK_NAME_2(T, name) QK_NAME(2, T, name) QK_NAME_3
#define QK_NAME_3(T, name) QK_NAME(3, T, name) QK_NAME_4
#define QK_NAME_4(T, name) QK_NAME(4, T, name) QK_NAME_5
#define QK_NAME_5(T, name) QK_NAME(5, T, name) QK_NAME_6
#define QK_NAME_6(T, name) QK_NAME(6, T, name) QK_NAME_7
#define QK_NAME_7(T, name) QK_NAME(7, T, name) QK_NAME_8
#define QK_END_LIST(declarations) QK_PASTE_END(declarations)
#define QK_PASTE_END(declarations) declarations##_END(void) 0
#define QK_NAME_1_END
#define QK_NAME_2_END
#define QK_NAME_3_END
#define QK_NAME_4_END
#define QK_NAME_5_END
#define QK_NAME_6_END
#define QK_NAME_7_END
#define QK_NAME_8_END

#define QK_FIRST ((u64)QK_GROUP * QK_ITEMS)
#define QK_END(count) (QK_FIRST + QK_ITEMS < (u64)(count) ? QK_FIRST + QK_ITEMS : (u64)(count))
#if QK_VECTOR_BYTES /* one plain loop, which a CPU's compiler can vectorize */
#define QK_FOR_EACH(at, count) for (u64 at = QK_FIRST, qk_end = QK_END(count); at < qk_end; at++)
#define QK_FOR_LANES(at, left, count)                                                                        \
    for (u64 at = QK_FIRST, qk_end = QK_END(count), left; left = qk_end - at, (void)left, at < qk_end;       \
         at += QK_VECTOR_BYTES / 4)
#else
#define QK_FOR_LANES(at, left, count)                                                                        \
    QK_FOR_EACH (at, count)                                                                                  \
        for (u64 left = 1; left; left = 0)
#define QK_FOR_EACH(at, count)                                                                               \
    QK_FOR_ITEMS (qk_item)                                                                                   \
        for (u64 at = QK_FIRST + qk_item, qk_due = at < (count); qk_due; qk_due = 0)
#endif
// NOLINTEND(bugprone-macro-parentheses)

/* Spreads the low bits of x over the set bits of a mask. */
QK_FUNCTION u64 qk_deposit(u64 x, u64 mask) {
    u64 result = 0;
    for (; x != 0 && mask != 0; mask &= mask - 1, x >>= 1)
        result |= (x & 1) ? mask & (0 - mask) : 0;
    return result;
}

#endif
