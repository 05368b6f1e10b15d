/* One QM31 as a kernel's arguments and tables hold it: the four words of a quern_qm31. */
#ifndef QK_FIELD_QM31_WORDS_H
#define QK_FIELD_QM31_WORDS_H

#include "kernels/launch.h"

typedef struct {
    u32 c[4];
} qm31_words;

/* The four coordinate columns of a quern_secure_column, in bytes from the start of a buffer. */
typedef struct {
    i64 of[4];
} qm31_offsets;

#endif
