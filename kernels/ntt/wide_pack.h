/* The pack of passes.h for QK_FIELD, a field of montgomery.h: one element. */
#include "kernels/ntt/args.h"

QK_STATIC_ASSERT(sizeof(QK_FIELD) == sizeof(u256), "arguments carry an element as a u256");

#define LOG_PACK 0
#define PACK(name) FIELD(name)
typedef QK_FIELD element;
typedef QK_FIELD pack;

#ifdef QK_HIP
/* By limbs, as clang keeps a struct that is only copied in shared memory, 16 KiB for a group. */
QK_FUNCTION element element_load(QK_GLOBAL const element *from) {
    element x;
    QK_UNROLL
    for (u32 j = 0; j < sizeof x / sizeof(limb); j++)
        x.at[j] = from->at[j];
    return x;
}
#else
#define element_load(from) (*(from))
#endif

#define pack_splat(x) (x)
#define pack_of_argument(x) (x)
#define pack_load(from, left) (*(from))
#define pack_store(to, left, x) (*(to) = (x))
#define pack_transform(x, twiddles, index, stages, inverse) (x)
