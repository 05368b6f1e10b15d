/* A short list of values, each found by an address: what a context remembers of modules, tests and tables. */
#ifndef QN_RUNTIME_NOTES_H
#define QN_RUNTIME_NOTES_H

#include "support/error.h"

#include <stdlib.h>

struct qn_note {
    const void *key;
    void *value;
    struct qn_note *next;
};

/* Finds the key's note, or adds one whose value is NULL. It stays where it is. */
static inline quern_status qn_note_of(struct qn_note **list, const void *key, struct qn_note **note) {
    while (*list && (*list)->key != key)
        list = &(*list)->next;
    QN_ALLOCATED(*list || (*list = calloc(1, sizeof **list)));
    (*list)->key = key;
    *note = *list;
    return QUERN_OK;
}

static inline void qn_notes_free(struct qn_note **list) {
    for (struct qn_note *note; (note = *list); free(note))
        *list = note->next;
}

#endif
