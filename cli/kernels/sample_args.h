/* What the sample kernels and their callers share. */
#ifndef CLI_SAMPLE_ARGS_H
#define CLI_SAMPLE_ARGS_H

enum { SAMPLE_ITEMS = 256, SUM_TERMS_PER_ITEM = 16, SUM_TERMS_PER_GROUP = SAMPLE_ITEMS * SUM_TERMS_PER_ITEM };
enum { STENCIL_ROWS_PER_GROUP = 8 };

typedef struct {
    unsigned long count;
    unsigned width, rounds;
    float scale, unused;
} sample_args;

#endif
