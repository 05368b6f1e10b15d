/* The kernel language for nvcc, but with the arguments of backends/hip/language.h, and with none of the
 * primitives that kernels keep for CUDA: so they take the paths that they take on an AMD card. */
#include "backends/cuda/language.h"
#include "backends/hip/frame.h"

#undef QK_CUDA
#undef QK_ENTRY
#undef QK_BUFFER_AT
#undef QK_TABLE
#undef QK_GROUP
#undef QK_GROUPS
#undef QK_ITEMS

#define QK_HIP 1
#define QK_ENTRY(name, Args, max_items)                                                                      \
    extern "C" __global__ void __launch_bounds__(max_items)                                                  \
        qk_##name(const qk_frame qk_launch, const __grid_constant__ Args args)
#define QK_BUFFER_AT(k, T) ((T *)qk_launch.buffers[k])
#define QK_TABLE(T) ((const T *)qk_launch.table)
#define QK_GROUP (qk_launch.first_group + blockIdx.x)
#define QK_GROUPS (qk_launch.groups)
#define QK_ITEMS (qk_launch.items)
