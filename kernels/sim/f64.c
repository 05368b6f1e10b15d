/* The simulator's kernels for complex128. */
#include "kernels/dialect.h"

QK_KERNEL(set_one, u64, 1) {
    QK_FOR_ITEMS (i) {
        QK_BUFFER(0, double)[args + i] = 1;
    }
}
