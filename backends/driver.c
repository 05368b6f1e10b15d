/* What the drivers' back ends share: dlopen and dlsym over a table of names, the watch for forks that a
 * loaded driver needs, and one spelling of a card's identity. */
#include "backends/driver.h"

#include "backends/backend.h"
#include "support/error.h"

#include <ctype.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static atomic_uint drivers; /* that are loaded, or being loaded by some thread */

static bool are_lost;

static void in_child(void) {
    are_lost = drivers > 0;
}

/* One loaded driver rules out all, as OpenCL's loader brings in those of CUDA and ROCm. */
bool qn_is_callable(const struct qn_backend *backend) {
    return !are_lost || backend->needs_no_driver;
}

quern_status qn_refuse_after_fork(void) {
    return qn_fail(QUERN_DEVICE,
                   "the drivers were loaded before this process was forked, and do not work in the "
                   "child; use the CPU, fork before the first use of a device, or start a new program");
}

/* The C library drops the handler if this library is unloaded. */
static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, in_child);
}

quern_status qn_driver_load(const char *const *libraries, const struct qn_symbol *symbols, size_t count,
                            void *functions) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    drivers++;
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
    drivers--;
    return QUERN_DEVICE;
}

void qn_set_uuid(quern_device_details *details, const uint8_t *bytes) {
    static const uint8_t zeros[16];
    if (memcmp(bytes, zeros, sizeof zeros) == 0)
        return;
    char *at = details->uuid;
    for (int i = 0; i < 16; i++)
        at += snprintf(at, sizeof "-00", i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", bytes[i]);
}

void qn_set_pci_address(quern_device_details *details, const char *text) {
    for (size_t i = 0; text[i] && i < sizeof details->pci_address - 1; i++)
        details->pci_address[i] = (char)tolower((unsigned char)text[i]);
}
