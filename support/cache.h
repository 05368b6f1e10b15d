/* Compiled programs and tunings, kept in the folder "quern" of the user's cache folder. The cache only saves
 * time, so nothing here fails: an entry that is missing, damaged or cannot be written is a miss. Any number
 * of threads and processes may use it at once. */
#ifndef QN_SUPPORT_CACHE_H
#define QN_SUPPORT_CACHE_H

#include <stddef.h>
#include <stdint.h>

enum qn_cached { QN_CACHED_PROGRAM, QN_CACHED_TUNING };

/* A key is a NULL-terminated list of strings that holds all on which the entry depends. */

/* The bytes stored under the key, for the caller to free; or NULL. */
void *qn_cache_read(enum qn_cached kind, const char *const *key, size_t *bytes);

/* Replaces the key's entry, whole or not at all. */
void qn_cache_write(enum qn_cached kind, const char *const *key, const void *data, size_t bytes);

#endif
