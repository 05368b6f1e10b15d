/* What the files of the FFT share. */
#ifndef QN_CIRCLE_FFT_H
#define QN_CIRCLE_FFT_H

#include "runtime/work.h"
#include "workloads/circle/known_answers.h"

/* Columns of one shape, as many as a launch's table holds. */
struct qn_fft_batch {
    size_t first, count; /* in operands 0, the output, and 1, the input; operand 2 is the twiddles */
    unsigned log_size;   /* of the input */
    unsigned log_parts;  /* the output is this much longer */
    unsigned log_domain;
    uint32_t scale;
    bool inverse;
};

enum { QN_FFT_BATCH_COLUMNS = 2048 };

quern_status qn_fft_launch(const struct qn_run *run, const struct qn_fft_batch *batch);

#endif
