/* What a file is, by its first bytes: to say so when another kind was needed, and to spare it from outputs.
 */
#ifndef QN_FORMATS_KINDS_H
#define QN_FORMATS_KINDS_H

#include "formats/input.h"
#include "support/output.h"

enum qn_kind { QN_R1CS, QN_PTAU, QN_ZKEY, QN_WTNS, QN_OTHER_KIND };

/* Which of iden3's files an input is; and a kind's name for messages, as "a witness (wtns)". */
enum qn_kind qn_kind_of(const struct qn_input *input);
const char *qn_kind_name(enum qn_kind kind);

/* Refuses a file that starts with these bytes if it is an archive, or what a failed download leaves: a
 * server's own words. `needed` says what was wanted instead, as in "a circuit". */
quern_status qn_refuse_bad_download(const void *start, size_t bytes, const char *needed);

/* Refuses those, and iden3's files too. */
quern_status qn_refuse_known_kind(const struct qn_input *input, const char *needed);

/* Always refuses: for a file that lacks the marks of what is `needed`. It says what the file is, if it can.
 */
quern_status qn_refuse_kind(const struct qn_input *input, const char *needed);

/* Gives QUERN_OK only if the file, which it may read, is of the output's own kind, which `name` describes. */
typedef quern_status qn_kind_test(struct qn_input *old, const char *name);

/* qn_output_open, for an output that may replace only an empty file or one of its own kind. */
quern_status qn_file_create(struct qn_output *output, const char *path, const char *name, qn_kind_test *test);

#endif
