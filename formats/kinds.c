/* Knows iden3's files, archives and failed downloads by their first bytes. */
#include "formats/kinds.h"

#include "support/bits.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* The bytes that a kind of file starts with, and what messages call it. */
struct mark {
    const char *start, *name;
};

static const struct mark iden3_files[] = {
    [QN_R1CS] = {"r1cs", "a circuit (r1cs)"},
    [QN_PTAU] = {"ptau", "a powers-of-tau file (ptau)"},
    [QN_ZKEY] = {"zkey", "a proving key (zkey)"},
    [QN_WTNS] = {"wtns", "a witness (wtns)"},
};

static const struct mark archives[] = {
    {"\x1F\x8B\x08", "gzip"}, {"\3757zXZ", "xz"}, {"\x28\xB5\x2F\xFD", "zstd"}, {"PK\3\4", "zip"}};

/* These are text: they match in either case, and after a byte-order mark and spaces. */
static const struct mark failed_downloads[] = {
    {"version https://git-lfs", "a Git LFS pointer (run 'git lfs pull')"},
    {"<?xml", "an XML page"},
    {"<error", "an XML page"},
    {"<", "an HTML page"},
    {"404: not found", "a server's error message"},
    {"not found", "a server's error message"},
};

quern_status qn_refuse_bad_download(const void *start, size_t bytes, const char *needed) {
    char head[QN_HEAD_BYTES + 1] = "";
    bytes = qn_min(bytes, QN_HEAD_BYTES);
    memcpy(head, start, bytes);
    for (const struct mark *mark = archives; mark < archives + QN_COUNT(archives); mark++)
        QN_REQUIRE(strncmp(head, mark->start, strlen(mark->start)) != 0,
                   "this is compressed with %s, where %s is needed; unpack it", mark->name, needed);
    if (strlen(head) < bytes)
        return QUERN_OK;
    const char *text = head + strspn(head, "\xEF\xBB\xBF \t\r\n");
    for (const struct mark *mark = failed_downloads; mark < failed_downloads + QN_COUNT(failed_downloads);
         mark++)
        QN_REQUIRE(strncasecmp(text, mark->start, strlen(mark->start)) != 0,
                   "this is %s, where %s is needed: its download failed", mark->name, needed);
    return QUERN_OK;
}

enum qn_kind qn_kind_of(const struct qn_input *input) {
    enum qn_kind kind = QN_R1CS;
    while (kind < QN_OTHER_KIND &&
           memcmp(input->head, iden3_files[kind].start, strlen(iden3_files[kind].start)) != 0)
        kind++;
    return kind;
}

const char *qn_kind_name(enum qn_kind kind) {
    return kind < QN_OTHER_KIND ? iden3_files[kind].name : "a file";
}

quern_status qn_refuse_known_kind(const struct qn_input *input, const char *needed) {
    const enum qn_kind kind = qn_kind_of(input);
    QN_REQUIRE(kind == QN_OTHER_KIND, "this is %s, where %s is needed; check the order of the files",
               qn_kind_name(kind), needed);
    return qn_refuse_bad_download(input->head, input->head_bytes, needed);
}

quern_status qn_refuse_kind(const struct qn_input *input, const char *needed) {
    QN_TRY(qn_refuse_known_kind(input, needed));
    return qn_fail(QUERN_INVALID, "this is not %s%s", needed,
                   input->head_bytes < QN_HEAD_BYTES ? ", or it is cut short" : "");
}

quern_status qn_file_create(struct qn_output *output, const char *path, const char *name,
                            qn_kind_test *test) {
    QN_TRY(qn_output_open(output, path, 0666));
    struct stat facts;
    if (output->is_stream || stat(path, &facts) != 0 || facts.st_size == 0)
        return QUERN_OK;
    struct qn_input old = {0};
    quern_status status = qn_blame_file(qn_input_open(&old, path, QN_REGULAR_FILE), path);
    if (status == QUERN_OK && (status = test(&old, name)) == QUERN_INVALID)
        qn_set_error(
            "%s: the output would replace %s that is not %s; check the order of the files, or remove it",
            path, qn_kind_name(qn_kind_of(&old)), name);
    qn_input_close(&old);
    return output->status = status;
}
