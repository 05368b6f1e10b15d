/* The list of back ends, and how each finds its code in a module. */
#include "backend_list.h" /* generated from QUERN_BACKENDS */
#include "backends/backend.h"
#include "support/bits.h"
#include "support/error.h"

#include <string.h>

#define DECLARE(name) extern const struct qn_backend qn_backend_##name;
#define ADDRESS(name) &qn_backend_##name,
QN_BACKENDS(DECLARE) // NOLINT(readability-redundant-declaration): backend.h names the CPU's too
const struct qn_backend *const qn_backends[] = {QN_BACKENDS(ADDRESS)};
const unsigned qn_backend_count = QN_COUNT(qn_backends);

quern_status qn_image_of(const struct qn_module *module, const char *target, const void **start) {
    for (unsigned k = 0; k < module->image_count; k++) {
        *start = module->images[k].start;
        if (strcmp(module->images[k].target, target) == 0)
            return QUERN_OK;
    }
    return qn_fail(QUERN_DEVICE, "the module %s was not built for %s", module->name, target);
}
