/* The front end's two containers: a list that grows, and a table that numbers distinct strings of bytes.
 * Both start as zeros. */
#ifndef QN_QASM_TABLE_H
#define QN_QASM_TABLE_H

#include "support/error.h"

#define QASM_LIST(type)                                                                                      \
    struct {                                                                                                 \
        type *at;                                                                                            \
        size_t count, capacity;                                                                              \
    }

/* Makes room for `more` items past the count. Pointers into the list do not survive it. */
#define QASM_RESERVE(list, more)                                                                             \
    ((list).at && (list).count + (more) <= (list).capacity                                                   \
         ? QUERN_OK                                                                                          \
         : qn_list_grow((void *)&(list).at, &(list).capacity, (list).count + (more), sizeof *(list).at))

quern_status qn_list_grow(void *address_of_items, size_t *capacity, size_t needed, size_t item_bytes);

struct qasm_entry {
    size_t offset, bytes; /* of its key in the table's text */
    union {               /* the user's; zero at first */
        uint64_t tally;
        struct {
            uint32_t symbol, gate;
        };
    };
};

struct qasm_table {
    QASM_LIST(char) text;
    QASM_LIST(struct qasm_entry) entries; /* in the order of their arrival */
    uint32_t *buckets;                    /* an entry's number plus one */
    size_t bucket_count;
};

/* Finds a key, or adds it. The key must not point into the table. */
quern_status qn_table_enter(struct qasm_table *table, const void *key, size_t bytes, uint32_t *number);
void qn_table_release(struct qasm_table *table);

/* Ends with a NUL. Valid until the next key is added. */
static inline const char *qn_table_key(const struct qasm_table *table, size_t number) {
    return table->text.at + table->entries.at[number].offset;
}

#endif
