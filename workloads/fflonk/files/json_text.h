/* JSON with numbers of any size. Jansson's integers end at 2^63, so in our trees every number is a string of
 * digits, whether or not the file has it in quotes. */
#ifndef QN_FFLONK_JSON_TEXT_H
#define QN_FFLONK_JSON_TEXT_H

#include "workloads/fflonk/files/file.h"

#include <jansson.h>

/* `needed` describes the file, for when it is a binary one. The message has the path. */
quern_status qn_json_load(const char *path, const char *needed, json_t **root);

/* Releases the tree; NULL means that building it ran out of memory. With `bare`, numbers lose
 * their quotes. */
quern_status qn_json_write(struct qn_output *output, json_t *root, bool bare);

/* A number of 1 to 4 limbs, which messages call `name`. A number that is too large, negative or has leading
 * zeros is QUERN_REJECTED; anything else that is no number is QUERN_INVALID. */
quern_status qn_json_integer(const json_t *value, const char *name, uint64_t *integer, unsigned limbs);
json_t *qn_json_of_integer(const uint64_t *integer, unsigned limbs);

quern_status qn_json_list(const json_t *value, const char *name, size_t count);

/* Adds to a list, and gives NULL if either is NULL or memory runs out. */
json_t *qn_json_append(json_t *list, json_t *item);

#endif
