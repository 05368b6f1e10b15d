/* The life of a quern_fflonk_file. */
#include "workloads/fflonk/files/file.h"

quern_status qn_file_open(quern_fflonk_file *file, struct qn_source source) {
    return source.path ? qn_input_open(&file->input, source.path, QN_FILE_OR_PIPE)
                       : qn_input_open_stream(&file->input, source.reader);
}

void quern_fflonk_file_close(quern_fflonk_file *file) {
    if (file)
        qn_input_close(&file->input);
    free(file);
}
