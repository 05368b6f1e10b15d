/* The marks by which files are known. */
#include "workloads/fflonk/files/kinds.h"

#include "support/bits.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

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

/* The first of the marks that the text starts with, or `count`. */
static size_t find(const struct mark *marks, size_t count, const char *text,
                   int (*compare)(const char *, const char *, size_t)) {
    size_t i = 0;
    while (i < count && compare(text, marks[i].start, strlen(marks[i].start)) != 0)
        i++;
    return i;
}

enum qn_kind qn_kind_of(const struct qn_input *input) {
    return (enum qn_kind)find(iden3_files, QN_COUNT(iden3_files), (const char *)input->head, strncmp);
}

const char *qn_kind_name(enum qn_kind kind) {
    return kind < QN_OTHER_KIND ? iden3_files[kind].name : "a file";
}

quern_status qn_refuse_known_kind(const struct qn_input *input, const char *needed) {
    const enum qn_kind kind = qn_kind_of(input);
    QN_REQUIRE(kind == QN_OTHER_KIND, "this is %s, where %s is needed; check the order of the files",
               qn_kind_name(kind), needed);
    char head[QN_HEAD_BYTES + 1] = "";
    memcpy(head, input->head, QN_HEAD_BYTES);
    const size_t archive = find(archives, QN_COUNT(archives), head, strncmp);
    QN_REQUIRE(archive == QN_COUNT(archives), "this is compressed with %s, where %s is needed; unpack it",
               archives[archive].name, needed);
    const char *text = head + strspn(head, "\xEF\xBB\xBF \t\r\n");
    const size_t page = find(failed_downloads, QN_COUNT(failed_downloads), text, strncasecmp);
    QN_REQUIRE(page == QN_COUNT(failed_downloads) || strlen(head) < input->head_bytes,
               "this is %s, where %s is needed: its download failed", failed_downloads[page].name, needed);
    return QUERN_OK;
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
