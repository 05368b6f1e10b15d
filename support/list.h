/* A list that grows, within the host's budget of memory. Start it as zeros, and free its `at`. */
#ifndef QN_SUPPORT_LIST_H
#define QN_SUPPORT_LIST_H

#include "support/error.h"

#define QN_LIST(type)                                                                                        \
    struct {                                                                                                 \
        type *at;                                                                                            \
        size_t count, capacity;                                                                              \
    }

/* Makes room for `more` items past the count. Pointers into the list do not survive it. */
#define QN_RESERVE(list, more)                                                                               \
    ((list).at && (list).count + (more) <= (list).capacity                                                   \
         ? QUERN_OK                                                                                          \
         : qn_list_grow((void *)&(list).at, &(list).capacity, (list).count + (more), sizeof *(list).at))

/* Adds an item, and gives a status. */
#define QN_APPEND(list, item)                                                                                \
    (QN_RESERVE(list, 1) == QUERN_OK ? ((list).at[(list).count++] = (item), QUERN_OK) : QUERN_NO_MEMORY)

/* QN_RESERVE's slow path. It fails only with QUERN_NO_MEMORY. */
quern_status qn_list_grow(void *address_of_items, size_t *capacity, size_t needed, size_t item_bytes);

#endif
