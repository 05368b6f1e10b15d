/* Reads iden3's container: four letters that name its kind, a version, and a count of sections. Each section
 * has an id and a length, and they may come in any order. Numbers are little-endian. */
#include "formats/iden3.h"

#include "support/bits.h"

#include <string.h>

enum { MOST_SECTIONS = 1024 };

const uint8_t *qn_skip(struct qn_cursor *cursor, uint64_t count, uint64_t bytes_each) {
    cursor->overrun |= count > cursor->left / bytes_each || !cursor->at;
    if (cursor->overrun)
        return NULL;
    const uint8_t *start = cursor->at;
    cursor->at += count * bytes_each;
    cursor->left -= count * bytes_each;
    return start;
}

void qn_take(struct qn_cursor *cursor, void *to, size_t bytes) {
    const uint8_t *from = qn_skip(cursor, bytes, 1);
    if (from)
        memcpy(to, from, bytes);
    else
        memset(to, 0, bytes);
}

uint32_t qn_take_u32(struct qn_cursor *cursor) {
    uint32_t value;
    qn_take(cursor, &value, sizeof value);
    return value;
}

quern_status qn_take_field(struct qn_cursor *cursor, enum qn_prime which,
                           const struct qn_pairing_curve **curve) {
    const uint32_t bytes = qn_take_u32(cursor);
    const uint8_t *given = qn_skip(cursor, bytes, 1);
    QN_REQUIRE(given, "the header is cut short");
    return qn_curve_expect(qn_curve_of_prime(which, given, bytes), curve);
}

/* Notes where the next section lies, and passes over it. It is number `index` of the file's `count`. */
static quern_status scan_section(struct qn_iden3 *file, uint32_t index, uint32_t count) {
    struct qn_input *input = file->input;
    uint32_t id = 0;
    struct qn_section section = {0};
    QN_TRY(qn_input_read(input, &id, sizeof id));
    QN_TRY(qn_input_read(input, &section.bytes, sizeof section.bytes));
    QN_REQUIRE(!input->overrun, "the file is cut short: it has %u of its %u sections", index, count);
    section.offset = input->at;
    QN_TRY(input->stream.read ? qn_input_load(input, NULL, section.bytes, &section.loaded)
                              : qn_input_skip(input, section.bytes));
    QN_REQUIRE(!input->overrun, "the file is cut short: section %u has %" PRIu64 " of its %" PRIu64 " bytes",
               id, input->at - section.offset, section.bytes);
    if (id < QN_SECTIONS) {
        QN_REQUIRE(!file->sections[id].offset, "the file has section %u twice", id);
        file->sections[id] = section;
    }
    return QUERN_OK;
}

quern_status qn_iden3_scan(struct qn_iden3 *file, struct qn_input *input, enum qn_kind kind) {
    *file = (struct qn_iden3){.input = input};
    if (qn_kind_of(input) != kind) {
        QN_TRY(qn_refuse_known_kind(input, qn_kind_name(kind)));
        return qn_fail(QUERN_INVALID, "this is not %s; check the order of the files", qn_kind_name(kind));
    }
    struct {
        uint32_t magic, version, count;
    } start = {0};
    const uint32_t latest = kind == QN_WTNS ? 2 : 1;
    QN_TRY(qn_input_read(input, &start, sizeof start));
    QN_REQUIRE(!input->overrun, "the file is cut short: it ends in its header");
    QN_REQUIRE(start.version <= latest, "the file has version %u of its format; we read up to %u",
               start.version, latest);
    for (uint32_t i = 0; i < start.count; i++) {
        QN_REQUIRE(i < MOST_SECTIONS, "the file has more than %d sections", MOST_SECTIONS);
        QN_TRY(scan_section(file, i, start.count));
    }
    for (unsigned id = 1; id <= 2; id++)
        QN_REQUIRE(file->sections[id].offset, "the file has no section %u", id);
    return QUERN_OK;
}

quern_status qn_section_load(const struct qn_iden3 *file, struct qn_threads *threads, unsigned id,
                             uint64_t most, struct qn_cursor *cursor) {
    const struct qn_section *section = &file->sections[id];
    const uint64_t bytes = qn_min(section->bytes, most);
    void *memory = section->loaded;
    if (!file->input->stream.read) {
        file->input->at = section->offset;
        QN_TRY(qn_input_load(file->input, threads, bytes, &memory));
    }
    *cursor = (struct qn_cursor){.at = memory, .left = bytes};
    return QUERN_OK;
}

quern_status qn_section_expect(const struct qn_iden3 *file, unsigned id, uint64_t count,
                               uint64_t bytes_each) {
    const struct qn_section *section = &file->sections[id];
    QN_REQUIRE(section->offset, "the file has no section %u", id);
    QN_REQUIRE(section->bytes == count * bytes_each,
               "section %u has %" PRIu64 " bytes, but the header's counts need %" PRIu64, id, section->bytes,
               count * bytes_each);
    return QUERN_OK;
}

quern_status qn_section_lend(const struct qn_iden3 *file, unsigned id, uint64_t count, uint64_t bytes_each,
                             const void **items) {
    QN_TRY(qn_section_expect(file, id, count, bytes_each));
    *items = file->sections[id].loaded;
    if (file->input->stream.read)
        return QUERN_OK;
    file->input->at = file->sections[id].offset;
    return qn_input_lend(file->input, count * bytes_each, items);
}

static const char *protocol_name(uint32_t protocol) {
    return protocol == QN_ZKEY_GROTH16  ? "Groth16"
           : protocol == QN_ZKEY_PLONK  ? "PLONK"
           : protocol == QN_ZKEY_FFLONK ? "fflonk"
                                        : "an unknown protocol";
}

quern_status qn_zkey_expect(const struct qn_iden3 *zkey, enum qn_zkey_protocol protocol, const char *remedy) {
    struct qn_cursor section;
    QN_TRY(qn_section_load(zkey, NULL, 1, sizeof(uint32_t), &section));
    const uint32_t found = qn_take_u32(&section);
    QN_REQUIRE(found == protocol, "this is a key for %s, not %s; %s", protocol_name(found),
               protocol_name(protocol), remedy);
    return QUERN_OK;
}
