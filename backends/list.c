/* The list of back ends. */
#include "backend_list.h" /* generated from QUERN_BACKENDS */
#include "backends/backend.h"
#include "support/bits.h"

#define DECLARE(name) extern const struct qn_backend qn_backend_##name;
#define ADDRESS(name) &qn_backend_##name,
QN_BACKENDS(DECLARE) // NOLINT(readability-redundant-declaration): backend.h names the CPU's too
const struct qn_backend *const qn_backends[] = {QN_BACKENDS(ADDRESS)};
const unsigned qn_backend_count = QN_COUNT(qn_backends);
