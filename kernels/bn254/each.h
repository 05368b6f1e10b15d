/* The loop of a kernel that gives one item to each of `count` things. */
#ifndef QK_BN254_EACH_H
#define QK_BN254_EACH_H

#include "kernels/dialect.h"

/* A phase, with `u64 at` below count. `continue` ends an item's part. */
// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a name
#define QK_FOR_EACH(at, count)                                                                               \
    QK_FOR_ITEMS (qk_item)                                                                                   \
        for (u64 at = (u64)QK_GROUP * QK_ITEMS + qk_item, qk_due = at < (count); qk_due; qk_due = 0)
// NOLINTEND(bugprone-macro-parentheses)

#endif
