/* The life of a quern_fflonk_file. */
#include "workloads/fflonk/files/file.h"

#include <stdlib.h>

quern_status qn_file_new(struct qn_source source, bool others_are_given, quern_fflonk_file **file) {
    if (file)
        *file = NULL;
    QN_REQUIRE(file && others_are_given && (source.path || (source.reader && source.reader->read)),
               "opening a file got a NULL argument");
    *file = calloc(1, sizeof **file);
    return *file ? QUERN_OK : qn_fail_host_memory();
}

quern_status qn_file_open(quern_fflonk_file *file, struct qn_source source) {
    return source.path ? qn_input_open(&file->input, source.path, QN_FILE_OR_PIPE)
                       : qn_input_open_stream(&file->input, source.reader);
}

quern_status qn_file_opened(quern_status status, struct qn_source source, quern_fflonk_file **file) {
    if (status != QUERN_OK) {
        quern_fflonk_file_close(*file);
        *file = NULL;
    }
    return qn_blame_file(status, source.path ? source.path : "the stream");
}

void quern_fflonk_file_close(quern_fflonk_file *file) {
    if (file)
        qn_input_close(&file->input);
    free(file);
}
