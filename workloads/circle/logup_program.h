/* Turns lookups into a program for kernels/circle/logup.h. */
#ifndef QN_CIRCLE_LOGUP_PROGRAM_H
#define QN_CIRCLE_LOGUP_PROGRAM_H

#include "algebra/air/air.h"
#include "quern/circle/logup.h"

/* Checks the lookups, and gives the pass its program and the size of its batches. Free the program's words
 * whatever the status. */
quern_status qn_logup_compile(const quern_logup *logup, size_t column_count, struct qn_air_target target,
                              struct qn_air_pass *pass);

/* Of lookups that have passed that check. */
static inline size_t qn_logup_batches(const quern_logup *logup) {
    return (size_t)logup->fractions[logup->fraction_count - 1].batch + 1;
}

#endif
