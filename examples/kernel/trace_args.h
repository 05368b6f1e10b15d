/* The numbers that the program passes to its kernel. */
#ifndef TRACE_ARGS_H
#define TRACE_ARGS_H

typedef struct {
    unsigned rows, columns;
} trace_args;

#endif
