/* iden3's container, which r1cs, ptau, zkey and wtns files share, and a cursor for what was read of it. */
#ifndef QN_FORMATS_IDEN3_H
#define QN_FORMATS_IDEN3_H

#include "formats/curves.h"
#include "formats/kinds.h"

/* Bytes that are yet to be read. Reading past them gives NULL or zeros, and sets `overrun`. */
struct qn_cursor {
    const uint8_t *at;
    uint64_t left;
    bool overrun;
};

/* Passes over `count` items, and gives where they start. */
const uint8_t *qn_skip(struct qn_cursor *cursor, uint64_t count, uint64_t bytes_each);

/* Copy the next bytes out. */
void qn_take(struct qn_cursor *cursor, void *to, size_t bytes);
uint32_t qn_take_u32(struct qn_cursor *cursor);

/* Takes a header's description of a field, and refuses it unless it is of the curve. See qn_curve_expect. */
quern_status qn_take_field(struct qn_cursor *cursor, enum qn_prime which,
                           const struct qn_pairing_curve **curve);

enum { QN_SECTIONS = 18, QN_HEADER_BYTES = 1024 /* more than any header section has */ };

struct qn_section {
    uint64_t offset, bytes; /* the offset of a missing one is 0 */
    void *loaded;           /* from a pipe */
};

/* The file's sections, by id. They belong to its input. */
struct qn_iden3 {
    struct qn_input *input;
    struct qn_section sections[QN_SECTIONS];
};

/* Finds the sections of an input that was just opened. Those of a pipe are all loaded. */
quern_status qn_iden3_scan(struct qn_iden3 *file, struct qn_input *input, enum qn_kind kind);

/* Loads the start of a section, up to `most` bytes. A missing one has none. */
quern_status qn_section_load(const struct qn_iden3 *file, struct qn_threads *threads, unsigned id,
                             uint64_t most, struct qn_cursor *cursor);

/* Refuses a section that does not hold exactly `count` items. */
quern_status qn_section_expect(const struct qn_iden3 *file, unsigned id, uint64_t count, uint64_t bytes_each);

/* Likewise, and lends the items (input.h). */
quern_status qn_section_lend(const struct qn_iden3 *file, unsigned id, uint64_t count, uint64_t bytes_each,
                             const void **items);

/* A zkey's first section names its protocol. */
enum qn_zkey_protocol { QN_ZKEY_GROTH16 = 1, QN_ZKEY_PLONK = 2, QN_ZKEY_FFLONK = 10 };

/* Refuses the zkey of another protocol. `remedy` ends the message. */
quern_status qn_zkey_expect(const struct qn_iden3 *zkey, enum qn_zkey_protocol protocol, const char *remedy);

#endif
