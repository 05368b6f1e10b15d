/* What the readers of fflonk's binary files share: the handle that callers get. */
#ifndef QN_FFLONK_FILE_H
#define QN_FFLONK_FILE_H

#include "algebra/bn254/host.h"
#include "formats/iden3.h"
#include "quern/fflonk/files.h"

#include <stdlib.h>

struct quern_fflonk_file {
    struct qn_input input;
    quern_g1 c0;
};

/* Where a file comes from: an input, or else a reader. */
struct qn_source {
    quern_input input;
    const quern_reader *reader;
};

/* Makes a handle, unless the source or `file` is NULL or the caller says that another argument is. Once it
 * has succeeded, pass the outcome of reading to qn_file_opened. */
static inline quern_status qn_file_new(struct qn_source source, bool others_are_given,
                                       quern_fflonk_file **file) {
    if (file)
        *file = NULL;
    QN_REQUIRE(file && others_are_given &&
                   (qn_is_given(source.input) || (source.reader && source.reader->read)),
               "opening a file got a NULL argument");
    *file = calloc(1, sizeof **file);
    return *file ? QUERN_OK : qn_fail_host_memory();
}

/* Opens the handle's input. A path may be a pipe. */
quern_status qn_file_open(quern_fflonk_file *file, struct qn_source source);

/* Gives the status back. After a failure it closes the file, and names it in the message. */
static inline quern_status qn_file_opened(quern_status status, struct qn_source source,
                                          quern_fflonk_file **file) {
    if (status != QUERN_OK) {
        quern_fflonk_file_close(*file);
        *file = NULL;
    }
    return qn_blame_file(status,
                         qn_input_name(source.input, source.reader ? "the stream" : "the file in memory"));
}

#endif
