/* Grows a list. */
#include "support/list.h"

#include "support/bits.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

quern_status qn_list_grow(void *address_of_items, size_t *capacity, size_t needed, size_t item_bytes) {
    /* A long list grows by an eighth, so that it is refused only when the host is nearly full. */
    enum { DOUBLED_BYTES = 8 << 20 };
    const size_t step = qn_max(qn_min(*capacity, DOUBLED_BYTES / item_bytes), *capacity / 8);
    const size_t larger = qn_max(needed, *capacity + step + 16);
    QN_TRY(qn_host_admit((larger - *capacity) * item_bytes));
    void *items;
    memcpy((void *)&items, address_of_items, sizeof items);
    void *moved = realloc(items, larger * item_bytes);
    QN_ALLOCATED(moved);
    memcpy(address_of_items, (void *)&moved, sizeof moved);
    *capacity = larger;
    return QUERN_OK;
}
