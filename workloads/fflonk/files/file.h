/* What the readers of fflonk's files share: a mapped file, a cursor that cannot leave it, and iden3's
 * container. */
#ifndef QN_FFLONK_FILE_H
#define QN_FFLONK_FILE_H

#include "quern/fflonk/files.h"
#include "support/error.h"
#include "support/output.h"
#include "workloads/bn254/host.h"

#include <inttypes.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the files' arrays are used as they are");

/* Bytes that are yet to be read. Reading past them gives NULL or zeros, and sets `overrun`. */
struct qn_cursor {
    const uint8_t *at;
    uint64_t left;
    bool overrun;
};

const uint8_t *qn_skip(struct qn_cursor *cursor, uint64_t count, uint64_t bytes_each);
void qn_take(struct qn_cursor *cursor, void *to, size_t bytes);
uint32_t qn_take_u32(struct qn_cursor *cursor);
uint64_t qn_take_u64(struct qn_cursor *cursor);

enum { QN_SECTIONS = 18 };

struct quern_fflonk_file {
    struct qn_cursor whole;
    struct qn_cursor sections[QN_SECTIONS]; /* of an iden3 file, by id; `at` is NULL for a missing one */
    quern_g1 c0;
    void *converted; /* freed with the file */
};

enum qn_kind { QN_R1CS, QN_PTAU, QN_ZKEY, QN_WTNS, QN_OTHER_KIND };

/* Refuses bytes that start as one of iden3's files, where `needed` is. */
quern_status qn_refuse_iden3(struct qn_cursor bytes, const char *needed);

/* These two set *file even when they fail: pass it to qn_file_opened. */
quern_status qn_file_map(const char *path, quern_fflonk_file **file);
quern_status qn_iden3_map(const char *path, enum qn_kind kind, quern_fflonk_file **file);

/* For when only what was converted is still needed. */
void qn_file_unmap(quern_fflonk_file *file);

/* Gives the status back. If the file is at fault, its path goes before the message. */
static inline quern_status qn_blame_file(quern_status status, const char *path) {
    return status == QUERN_INVALID || status == QUERN_REJECTED
               ? qn_fail(status, "%s: %s", path, quern_error())
               : status;
}

/* Likewise, and after a failure it closes the file. */
static inline quern_status qn_file_opened(quern_status status, const char *path, quern_fflonk_file **file) {
    if (status != QUERN_OK) {
        quern_fflonk_file_close(*file);
        *file = NULL;
    }
    return qn_blame_file(status, path);
}

/* errno as a failure to read. */
quern_status qn_fail_to_read(void);

/* A section that holds exactly `count` items. */
quern_status qn_section_array(const quern_fflonk_file *file, unsigned id, uint64_t count, uint64_t bytes_each,
                              const void **items);

/* iden3's description of a field, which must have this prime. */
quern_status qn_take_field(struct qn_cursor *cursor, const uint64_t prime[4]);

/* qn_output_open, but it spares an iden3 file of another kind. */
quern_status qn_file_create(struct qn_output *output, const char *path, enum qn_kind kind);

#endif
