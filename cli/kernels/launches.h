/* The launches of the sample kernels, on slices that the caller adds: the output, and then the inputs. */
#ifndef CLI_SAMPLE_LAUNCHES_H
#define CLI_SAMPLE_LAUNCHES_H

#include "quern/kernel.h"
#include "sample_args.h"
#include "sample_kernels.h"
#include "support/bits.h"
#include "support/random.h"

enum sample { SAMPLE_TRIAD, SAMPLE_SUM, SAMPLE_STENCIL, SAMPLE_PRODUCT };

/* `size` counts elements, or for the stencil the grid's side. The slices get their sizes, and no buffers. */
static inline quern_launch sample_launch(enum sample sample, uint64_t size, sample_args *args) {
    static const quern_kernel *const kernels[] = {&sample_triad_kernel, &sample_sum_kernel,
                                                  &sample_stencil_kernel, &sample_product_kernel};
    args->count = sample == SAMPLE_STENCIL ? size * size : size;
    args->width = (unsigned)size;
    args->scale = 0.125F;
    const uint64_t bytes = args->count * (sample == SAMPLE_PRODUCT ? 32 : sizeof(float));
    quern_launch launch = {.kernel = kernels[sample],
                           .operands = {{.slice.bytes = bytes, .access = QUERN_WRITE},
                                        {.slice.bytes = bytes, .access = QUERN_READ}},
                           .args = args,
                           .args_bytes = sizeof *args};
    if (sample == SAMPLE_TRIAD)
        launch.operands[2] = launch.operands[1];
    if (sample == SAMPLE_SUM) {
        launch.groups = (uint32_t)qn_divide_up(size, SUM_TERMS_PER_GROUP);
        launch.operands[0].slice.bytes = launch.groups * sizeof(float);
        launch.shared_bytes = SAMPLE_ITEMS / 32 * sizeof(float);
    } else if (sample == SAMPLE_STENCIL) {
        launch.groups =
            (uint32_t)(qn_divide_up(size, SAMPLE_ITEMS) * qn_divide_up(size, STENCIL_ROWS_PER_GROUP));
    } else {
        launch.count = size;
    }
    return launch;
}

/* Elements below 2^253, or whole numbers below 256, with which every result is exact in floats. */
static inline void sample_draw(enum sample sample, struct qn_random *random, void *input, uint64_t bytes) {
    for (uint64_t k = 0; k < bytes / 4; k++) {
        const uint32_t word = (uint32_t)qn_random_next(random);
        if (sample == SAMPLE_PRODUCT)
            ((uint32_t *)input)[k] = k % 8 == 7 ? word >> 3 : word;
        else
            ((float *)input)[k] = (float)(word >> 24);
    }
}

#endif
