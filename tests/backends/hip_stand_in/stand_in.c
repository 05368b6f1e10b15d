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

#include "backends/backend.h"
#include "backends/hip/api.h"

#include <stdio.h>
#include <string.h>

enum { AMD_SHARED_BYTES = 65536 };

/* The code objects of this build, those of its first target first; and nvcc's code for the same modules. */
extern const struct qn_image qn_hip_images[];

#define EMBED(module)                                                                                        \
    __asm__(".pushsection .rodata\n.balign 16\nfatbin_" #module ":\n.incbin \"" FATBINS "/" #module          \
            ".fatbin\"\n.popsection");                                                                       \
    extern const char fatbin_##module[] __attribute__((visibility("hidden")));
QN_MODULES(EMBED)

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
static bool same_code(const struct qn_image *known, const unsigned char *image) {
    const unsigned char *at = known->start;
    while (at < known->end && *at == *image++)
        at++;
    return at == known->end;
}

static hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
#define FATBIN(module) fatbin_##module,
    const char *const fatbins[] = {QN_MODULES(FATBIN)};
    for (int m = 0; m < QN_MODULE_COUNT; m++)
        if (same_code(&qn_hip_images[m], image))
            return nvidia_ModuleLoadData(module, fatbins[m]);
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
