/* JSON with numbers of any size. Jansson's integers end at 2^63, so in our trees every number is a string of
 * digits, whether or not the file has it in quotes. */
#ifndef QN_FORMATS_JSON_H
#define QN_FORMATS_JSON_H

#include "formats/kinds.h"

#include <jansson.h>

enum { QN_JSON_MOST_LIMBS = 6 };

/* Reads an input that was just opened into a tree. `needed` describes the file, for when it is of another
 * kind. The message has the path. */
quern_status qn_json_read(struct qn_input *input, const char *path, const char *needed, json_t **root);

/* For files whose numbers fit a double, and stay numbers in the tree. Messages call a text `name`. */
quern_status qn_json_load_plain(const char *path, const char *needed, json_t **root);
quern_status qn_json_parse_plain(const char *text, size_t bytes, const char *name, json_t **root);

/* Makes the text of a tree, for free, and releases the tree; NULL means that building it ran out of memory.
 * With `bare`, numbers lose their quotes. */
quern_status qn_json_text(json_t *root, bool bare, char **text);

/* Reads a number of 1 to 6 limbs, in decimal or after "0x" in hexadecimal, which messages call `name`. One
 * that is too large, negative, or decimal with leading zeros is QUERN_REJECTED; what is no number is
 * QUERN_INVALID. */
quern_status qn_json_integer(const json_t *value, const char *name, uint64_t *integer, unsigned limbs);

/* A member that is a number below 2^32. */
quern_status qn_json_count(const json_t *object, const char *name, uint32_t *count);

/* An integer in decimal. NULL if memory runs out. */
json_t *qn_json_of_integer(const uint64_t *integer, unsigned limbs);

/* Refuses a value that is not a list of exactly `count` items. */
quern_status qn_json_list(const json_t *value, const char *name, size_t count);

/* Adds to a list, and gives NULL if either is NULL or memory runs out. */
json_t *qn_json_append(json_t *list, json_t *item);

#endif
