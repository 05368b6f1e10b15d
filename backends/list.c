/* The list of back ends, and the names of the kernels that each of them can launch. */
#include "backends/backend.h"
#include "support/bits.h"

#define DECLARE(name) extern struct qn_backend qn_backend_##name;
#define ADDRESS(name) &qn_backend_##name,
QN_BACKENDS(DECLARE) // NOLINT(readability-redundant-declaration): backend.h names the CPU's too
struct qn_backend *const qn_backends[] = {QN_BACKENDS(ADDRESS)};
const unsigned qn_backend_count = QN_COUNT(qn_backends);

#define NAME(module, name) {QN_MODULE_##module, #module, #name, "qk_" #name},
const struct qn_kernel_name qn_kernel_names[QN_KERNEL_COUNT] = {QN_KERNELS(NAME)};
