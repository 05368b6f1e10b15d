/* The marks by which files are known. */
#include "formats/kinds.h"

#include "support/download.h"

#include <string.h>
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
