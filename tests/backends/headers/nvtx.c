/* Compiles only if support/nvtx.h agrees with NVIDIA's header. Without that header the test is skipped, and
 * the linter has nothing to read. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

#include "support/nvtx.h"

#define CONSTANT(name, value) _Static_assert(NVTX_##name == (value), #name);
QN_NVTX_CONSTANTS(CONSTANT)

#define SAME_TYPE(ours, theirs) _Static_assert(__builtin_types_compatible_p(ours, theirs), #theirs)
SAME_TYPE(qn_nvtx_initialiser *, NvtxInitializeInjectionNvtxFunc_t);
SAME_TYPE(int (*)(const char *), nvtxRangePushA_impl_fntype);
SAME_TYPE(int (*)(void), nvtxRangePop_impl_fntype);

#define SAME_FIELD(ours, our_field, theirs, their_field)                                                     \
    SAME_TYPE(__typeof__((ours){0}.our_field), __typeof__((theirs){0}.their_field));                         \
    _Static_assert(sizeof(ours) == sizeof(theirs) &&                                                         \
                       offsetof(ours, our_field) == offsetof(theirs, their_field),                           \
                   #their_field)
SAME_FIELD(struct qn_nvtx_callbacks, module_table, NvtxExportTableCallbacks, GetModuleFunctionTable);
SAME_FIELD(struct qn_nvtx_version, version, NvtxExportTableVersionInfo, version);
SAME_FIELD(struct qn_nvtx_version, set_profilers_version, NvtxExportTableVersionInfo,
           SetInjectionNvtxVersion);
#endif
