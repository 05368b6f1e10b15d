/* Output files that appear whole or not at all: the bytes go to a draft, which then takes the file's name. */
#ifndef QN_SUPPORT_OUTPUT_H
#define QN_SUPPORT_OUTPUT_H

#include "quern/device.h"

#include <limits.h>

/* The first failure stays: each later call does nothing, and returns it again. */
struct qn_output {
    const char *path;
    quern_status status;
    uint64_t written;
    int descriptor;
    bool is_stream, replaces;
    char target[PATH_MAX], draft[PATH_MAX]; /* the draft's name is empty while it has none */
};

/* `mode` is a new file's, before the umask; a replaced file keeps its own. A link stays a link, even if
 * its file does not exist yet. A pipe, a device, standard output or error, and /dev/fd/N are written
 * directly, where they stand. Whatever this returns, commit or discard. */
quern_status qn_output_open(struct qn_output *output, const char *path, unsigned mode);
quern_status qn_output_write(struct qn_output *output, const void *data, uint64_t bytes);

/* No file is replaced until all the drafts are complete. */
quern_status qn_output_commit(struct qn_output *outputs, size_t count);

/* Does nothing after a commit. */
void qn_output_discard(struct qn_output *output);

#endif
