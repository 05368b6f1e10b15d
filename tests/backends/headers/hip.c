/* Compiles only if backends/hip/api.h agrees with AMD's header. */
#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): AMD's switch
#include <hip/hip_runtime_api.h>

#include "backends/hip/api.h"

#define CONSTANT(name, value) _Static_assert((int)hip##name == (value), #name);
QN_HIP_CONSTANTS(CONSTANT)

#define FUNCTION(result, name, parameters)                                                                   \
    _Static_assert(__builtin_types_compatible_p(__typeof__(hip##name), result parameters), #name);
QN_HIP_FUNCTIONS(FUNCTION)

_Static_assert(sizeof(hipDeviceProp_t) < QN_HIP_PROPERTIES_BYTES, "room for the properties");
_Static_assert(offsetof(hipDeviceProp_t, name) == 0 && sizeof((hipDeviceProp_t){0}.name) == 256, "the name");
_Static_assert(sizeof(hipUUID) == 16, "the UUID");

#define WORD(name) _Static_assert(QN_##name == (name), #name);
WORD(HIP_LAUNCH_PARAM_BUFFER_POINTER)
WORD(HIP_LAUNCH_PARAM_BUFFER_SIZE)
WORD(HIP_LAUNCH_PARAM_END)
