/* Mapping a file, and iden3's container: a magic, a version, and sections that each have an id and
 * a length. */
#include "workloads/fflonk/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC_BYTES = 4 };

static const struct {
    const char *magic, *name;
    uint32_t version;
} kinds[] = {
    [QN_R1CS] = {"r1cs", "a circuit (r1cs)", 1},
    [QN_PTAU] = {"ptau", "a powers-of-tau file (ptau)", 1},
    [QN_ZKEY] = {"zkey", "a proving key (zkey)", 1},
    [QN_WTNS] = {"wtns", "a witness (wtns)", 2},
};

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

uint64_t qn_take_u64(struct qn_cursor *cursor) {
    uint64_t value;
    qn_take(cursor, &value, sizeof value);
    return value;
}

static enum qn_kind kind_of(struct qn_cursor bytes) {
    char magic[MAGIC_BYTES];
    qn_take(&bytes, magic, sizeof magic);
    enum qn_kind kind = QN_R1CS;
    while (kind < QN_OTHER_KIND && memcmp(magic, kinds[kind].magic, sizeof magic) != 0)
        kind++;
    return kind;
}

quern_status qn_refuse_iden3(struct qn_cursor bytes, const char *needed) {
    const enum qn_kind kind = kind_of(bytes);
    QN_REQUIRE(kind == QN_OTHER_KIND, "this is %s, where %s is needed; check the order of the files",
               kinds[kind].name, needed);
    return QUERN_OK;
}

quern_status qn_fail_to_read(void) {
    char cause[128];
    if (errno == ENOMEM)
        return qn_fail_host_memory();
    return qn_fail(QUERN_INVALID, "%s", strerror_r(errno, cause, sizeof cause));
}

static quern_status map(int descriptor, struct qn_cursor *whole) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return qn_fail_to_read();
    QN_REQUIRE(S_ISREG(facts.st_mode), "this is not a regular file");
    QN_REQUIRE(facts.st_size > 0, "the file is empty");
    const void *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        return qn_fail_to_read();
    *whole = (struct qn_cursor){.at = bytes, .left = (uint64_t)facts.st_size};
    return QUERN_OK;
}

quern_status qn_file_map(const char *path, quern_fflonk_file **file) {
    *file = calloc(1, sizeof **file);
    if (!*file)
        return qn_fail_host_memory();
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return qn_fail_to_read();
    const quern_status status = map(descriptor, &(*file)->whole);
    close(descriptor);
    return status;
}

void qn_file_unmap(quern_fflonk_file *file) {
    if (file->whole.at)
        munmap((void *)file->whole.at, file->whole.left);
    file->whole = (struct qn_cursor){0};
}

void quern_fflonk_file_close(quern_fflonk_file *file) {
    if (!file)
        return;
    qn_file_unmap(file);
    free(file->converted);
    free(file);
}

quern_status qn_iden3_map(const char *path, enum qn_kind kind, quern_fflonk_file **file) {
    QN_TRY(qn_file_map(path, file));
    struct qn_cursor cursor = (*file)->whole;
    if (kind_of(cursor) != kind) {
        QN_TRY(qn_refuse_iden3(cursor, kinds[kind].name));
        return qn_fail(QUERN_INVALID, "this is not %s; check the order of the files", kinds[kind].name);
    }
    qn_skip(&cursor, MAGIC_BYTES, 1);
    const uint32_t version = qn_take_u32(&cursor), count = qn_take_u32(&cursor);
    QN_REQUIRE(!cursor.overrun, "the file is cut short: it ends in its header");
    QN_REQUIRE(version <= kinds[kind].version, "the file has version %u of its format; we read up to %u",
               version, kinds[kind].version);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t id = qn_take_u32(&cursor);
        const uint64_t bytes = qn_take_u64(&cursor);
        QN_REQUIRE(!cursor.overrun, "the file is cut short: it has %u of its %u sections", i, count);
        const struct qn_cursor section = {.at = qn_skip(&cursor, bytes, 1), .left = bytes};
        QN_REQUIRE(section.at, "the file is cut short: section %u has %" PRIu64 " of its %" PRIu64 " bytes",
                   id, cursor.left, bytes);
        if (id < QN_SECTIONS) {
            QN_REQUIRE(!(*file)->sections[id].at, "the file has section %u twice", id);
            (*file)->sections[id] = section;
        }
    }
    for (unsigned id = 1; id <= 2; id++)
        QN_REQUIRE((*file)->sections[id].at, "the file has no section %u", id);
    return QUERN_OK;
}

quern_status qn_section_array(const quern_fflonk_file *file, unsigned id, uint64_t count, uint64_t bytes_each,
                              const void **items) {
    const struct qn_cursor *section = &file->sections[id];
    QN_REQUIRE(section->at, "the file has no section %u", id);
    QN_REQUIRE(section->left == count * bytes_each,
               "section %u has %" PRIu64 " bytes, but the header's counts need %" PRIu64, id, section->left,
               count * bytes_each);
    *items = section->at;
    return QUERN_OK;
}

quern_status qn_take_field(struct qn_cursor *cursor, const uint64_t prime[4]) {
    const uint32_t bytes = qn_take_u32(cursor);
    const uint8_t *given = qn_skip(cursor, bytes, 1);
    QN_REQUIRE(given, "the header is cut short");
    QN_REQUIRE(bytes == sizeof(quern_fr) && memcmp(given, prime, bytes) == 0,
               "the file is for another curve or field; fflonk needs BN254 (bn128)");
    return QUERN_OK;
}

quern_status qn_file_create(struct qn_output *output, const char *path, enum qn_kind kind) {
    QN_TRY(qn_output_open(output, path, 0666));
    const int descriptor = output->replaces && !output->is_stream ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return QUERN_OK;
    uint8_t magic[MAGIC_BYTES];
    const bool has_magic = read(descriptor, magic, sizeof magic) == sizeof magic;
    close(descriptor);
    const enum qn_kind old =
        has_magic ? kind_of((struct qn_cursor){.at = magic, .left = sizeof magic}) : kind;
    if (old != kind && old != QN_OTHER_KIND)
        output->status =
            qn_fail(QUERN_INVALID, "%s: the output would replace %s; check the order of the files", path,
                    kinds[old].name);
    return output->status;
}
