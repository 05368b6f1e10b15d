/* An input file, stream or piece of memory. A file's bytes reach us only as copies that the kernel or the
 * stream makes, so a file that is rewritten or cut while in use gives an error, where a mapping would give
 * other bytes or SIGBUS. */
#ifndef QN_FORMATS_INPUT_H
#define QN_FORMATS_INPUT_H

#include "quern/formats.h"
#include "support/error.h"
#include "support/threads.h"

#include <inttypes.h>
#include <sys/queue.h>
#include <time.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the files' arrays are used as they are");

enum { QN_HEAD_BYTES = 128 };

/* Start it as zeros, do not move it, and close it whatever happens. */
struct qn_input {
    uint8_t head[QN_HEAD_BYTES]; /* the first bytes, by which to tell what it is; then zeros */
    size_t head_bytes;
    uint64_t at;           /* of the next byte to read. In a regular file it may be set */
    bool overrun;          /* more was asked for than there is */
    bool is_secret;        /* set this to have what was loaded wiped */
    bool may_be_empty;     /* set this before opening it, or an empty input is refused */
    quern_reader stream;   /* `read` is NULL for a regular file */
    const uint8_t *memory; /* the caller's, which then stands for a regular file */
    bool has_descriptor;
    int descriptor;
    uint64_t bytes; /* of a regular file when it was opened, as is the next */
    struct timespec modified;
    struct qn_loaded *loaded;
    const uint8_t *mapping;
    LIST_ENTRY(qn_input) among_mapped;
};

enum qn_input_kind { QN_REGULAR_FILE, QN_FILE_OR_PIPE };

/* Open a path, or a caller's stream, and read the head. */
quern_status qn_input_open(struct qn_input *input, const char *path, enum qn_input_kind kind);
quern_status qn_input_open_stream(struct qn_input *input, const quern_reader *reader);
quern_status qn_input_open_given(struct qn_input *input, quern_input given, enum qn_input_kind kind);

static inline bool qn_is_given(quern_input input) {
    return input.path || input.data;
}

/* What messages call an input. `otherwise` serves for one in memory that has no name. */
static inline const char *qn_input_name(quern_input input, const char *otherwise) {
    return input.path ? input.path : otherwise;
}

/* Frees what was loaded, and ends what was lent. */
void qn_input_close(struct qn_input *input);

/* These four move on by `bytes`. If fewer are left they move to the end and set `overrun`, which is no
 * failure here, as the caller can say what is missing. `to` is then filled only so far, and *memory is NULL.
 */
quern_status qn_input_read(struct qn_input *input, void *to, uint64_t bytes);
quern_status qn_input_skip(struct qn_input *input, uint64_t bytes);
quern_status qn_input_load(struct qn_input *input, struct qn_threads *threads, uint64_t bytes, void **memory);

/* Loads from a stream. Of a regular file it reads nothing, and gives the place in a mapping: an address for
 * a large array that may never be needed in host memory. The library must not read it but by qn_lent_copy. Of
 * memory it gives the place there. */
quern_status qn_input_lend(struct qn_input *input, uint64_t bytes, const void **memory);

/* Copies from what an open input has lent, or from ordinary memory. */
quern_status qn_lent_copy(struct qn_threads *threads, void *to, const void *from, uint64_t bytes);

/* Makes an array readable. One that is lent is copied, and *array then leads to *copy, which the caller frees
 * whatever this returns. */
quern_status qn_lent_load(struct qn_threads *threads, const void **array, uint64_t bytes, void **copy);

/* Copies likewise to a slice, or to the start of a buffer. */
quern_status qn_lent_write_slice(quern_slice to, const void *from);

static inline quern_status qn_lent_write(quern_buffer *buffer, const void *from, uint64_t bytes) {
    return qn_lent_write_slice((quern_slice){buffer, 0, bytes}, from);
}

/* Gives the status back. If the file is at fault, its path goes before the message. */
static inline quern_status qn_blame_file(quern_status status, const char *path) {
    return status == QUERN_INVALID || status == QUERN_REJECTED
               ? qn_fail(status, "%s: %s", path, quern_error())
               : status;
}

#endif
