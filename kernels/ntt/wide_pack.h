/* The pack of passes.h for QK_FIELD, a field of montgomery.h: one element. */
#include "kernels/ntt/args.h"

QK_STATIC_ASSERT(sizeof(QK_FIELD) == sizeof(u256), "arguments carry an element as a u256");

#define LOG_PACK 0
#define PACK(name) FIELD(name)
typedef QK_FIELD element;
typedef QK_FIELD pack;

#define pack_splat(x) (x)
#define pack_of_argument(x) (x)
#define pack_load(from, left) (*(from))
#define pack_store(to, left, x) (*(to) = (x))
#define pack_transform(x, twiddles, index, stages, inverse) (x)
