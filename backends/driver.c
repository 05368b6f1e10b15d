/* dlopen and dlsym over a table of names. */
#include "backends/driver.h"

#include "support/error.h"

#include <dlfcn.h>
#include <string.h>

quern_status qn_driver_load(const char *const *libraries, const struct qn_symbol *symbols, size_t count,
                            void *functions) {
    for (const char *const *name = libraries; *name; name++) {
        void *library = dlopen(*name, RTLD_LAZY | RTLD_LOCAL);
        if (!library) {
            if (name == libraries)
                qn_set_error("no driver is installed (%s)", dlerror());
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            void *function = dlsym(library, symbols[i].name);
            if (!function)
                return qn_fail(QUERN_DEVICE, "%s lacks %s; update the driver", *name, symbols[i].name);
            memcpy((char *)functions + symbols[i].offset, (const void *)&function, sizeof function);
        }
        return QUERN_OK;
    }
    return QUERN_DEVICE;
}
