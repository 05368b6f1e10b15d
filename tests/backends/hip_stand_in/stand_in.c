/* HIP's NVIDIA header implements the API as static functions over CUDA. This exports them, and changes five
 * so that the card looks like one of AMD's. For tests only. */
#define hipGetDeviceProperties nvidia_GetDeviceProperties
#define hipDeviceGetAttribute nvidia_DeviceGetAttribute
#define hipModuleLoadData nvidia_ModuleLoadData
#define hipModuleGetFunction nvidia_ModuleGetFunction
#define hipModuleLaunchKernel nvidia_ModuleLaunchKernel
#include <hip/hip_runtime_api.h>
#undef hipGetDeviceProperties
#undef hipDeviceGetAttribute
#undef hipModuleLoadData
#undef hipModuleGetFunction
#undef hipModuleLaunchKernel

#include "backends/hip/api.h"
#include "stand_in_modules.h" /* generated */

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { AMD_SHARED_BYTES = 65536 };

/* Each module's code object for the build's first AMD target, and nvcc's code for it. */
static const struct module {
    const char *amd, *amd_end, *nvidia;
} modules[] = {MODULES};

static hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int card) {
    const hipError_t result = nvidia_GetDeviceProperties(properties, card);
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%.*s:xnack-",
             (int)strcspn(QN_HIP_TARGETS, " "), QN_HIP_TARGETS);
    return result;
}

static hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int card) {
    const hipError_t result = nvidia_DeviceGetAttribute(value, attribute, card);
    if (attribute == hipDeviceAttributeMaxSharedMemoryPerBlock)
        *value = AMD_SHARED_BYTES;
    return result;
}

/* An image has no length, so this reads no further than it matches. */
static bool same_code(const struct module *known, const char *image) {
    const char *at = known->amd;
    while (at < known->amd_end && *at == *image++)
        at++;
    return at == known->amd_end;
}

static hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    for (size_t m = 0; m < sizeof modules / sizeof *modules; m++)
        if (same_code(&modules[m], image))
            return nvidia_ModuleLoadData(module, modules[m].nvidia);
    return hipErrorNoBinaryForGpu;
}

static hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    const hipError_t result = nvidia_ModuleGetFunction(function, module, name);
    if (result != hipSuccess)
        return result;
    return hipCUResultTohipError(
        cuFuncSetAttribute(*function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, AMD_SHARED_BYTES));
}

/* Takes only what ROCm 5 takes. The two vendors end `extra` with different words. */
static hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                        unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                                        unsigned shared_bytes, hipStream_t stream, void **parameters,
                                        void **extra) {
    if (parameters || extra[4] != QN_HIP_LAUNCH_PARAM_END || (uint64_t)grid_x * block_x > UINT32_MAX)
        return hipErrorInvalidValue;
    void *translated[] = {extra[0], extra[1], extra[2], extra[3], CU_LAUNCH_PARAM_END};
    return nvidia_ModuleLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                     shared_bytes, stream, NULL, translated);
}

/* Taking a static function's address makes the compiler emit it, and the assembler then makes it global. */
#define EXPORT(result, name, parameters)                                                                     \
    static __typeof__(hip##name) *const keep_##name __attribute__((used)) = hip##name;                       \
    __asm__(".globl hip" #name);
QN_HIP_FUNCTIONS(EXPORT)
