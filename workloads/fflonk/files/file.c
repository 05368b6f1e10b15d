/* The life of a quern_fflonk_file. */
#include "workloads/fflonk/files/file.h"

quern_status qn_file_open(quern_fflonk_file *file, struct qn_source source) {
    return source.reader ? qn_input_open_stream(&file->input, source.reader)
                         : qn_input_open_given(&file->input, source.input, QN_FILE_OR_PIPE);
}

void quern_fflonk_file_close(quern_fflonk_file *file) {
    if (file)
        qn_input_close(&file->input);
    free(file);
}
