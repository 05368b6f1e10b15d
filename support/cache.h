/* Compiled programs, kept in the folder "quern" of the user's cache folder. The cache only saves time, so
 * nothing here fails: an entry that is missing, damaged or cannot be written is a miss. Any number of threads
 * and processes may use it at once. */
#ifndef QN_SUPPORT_CACHE_H
#define QN_SUPPORT_CACHE_H

#include <stddef.h>

/* A key is a NULL-terminated list of strings that holds all on which the program depends. */

/* The bytes stored under the key, for the caller to free; or NULL. */
void *qn_cache_read(const char *const *key, size_t *bytes);

/* Replaces the key's entry, whole or not at all. */
void qn_cache_write(const char *const *key, const void *data, size_t bytes);

#endif
