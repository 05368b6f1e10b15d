/* The sample kernels in plain CUDA. Each launches on a stream, and gives CUDA's error number. */
#ifndef BENCH_PLAIN_H
#define BENCH_PLAIN_H

#include "cli/kernels/sample_args.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `buffers` are device pointers: the output, and then the inputs. */
typedef int plain_launch(void *stream, void *const *buffers, const sample_args *args);
plain_launch plain_triad, plain_sum, plain_stencil, plain_product;

#ifdef __cplusplus
}
#endif
#endif
