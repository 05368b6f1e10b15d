/* Compiles only if backends/opencl/api.h agrees with Khronos's header. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "backends/opencl/api.h"

#define CONSTANT(name, value) _Static_assert(CL_##name == (value), #name);
QN_CL_CONSTANTS(CONSTANT)

#define FUNCTION(result, name, parameters)                                                                   \
    _Static_assert(__builtin_types_compatible_p(__typeof__(cl##name), result parameters), #name);
QN_CL_FUNCTIONS(FUNCTION)
