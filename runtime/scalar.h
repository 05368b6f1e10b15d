/* Lets host code call the kernels' helpers, with lane types of one word. Include it before any of their
 * headers. */
#ifndef QN_RUNTIME_SCALAR_H
#define QN_RUNTIME_SCALAR_H

#include "backends/cpu/language.h"

#undef QK_VECTOR_BYTES
#define QK_VECTOR_BYTES 0
#undef QK_FUNCTION
#define QK_FUNCTION static inline __attribute__((unused))

#endif
