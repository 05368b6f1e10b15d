/* Turns a device's name into a device. */
#ifndef QN_RUNTIME_DEVICES_H
#define QN_RUNTIME_DEVICES_H

#include "backends/backend.h"

struct qn_device_choice {
    const struct qn_backend *backend;
    unsigned index;
    struct qn_device_facts facts;
};

/* The name itself; for NULL, the variable QUERN_DEVICE; and "auto" if that is unset or empty. */
const char *qn_device_name(const char *name);

/* `name` is as in quern_options.device. */
quern_status qn_choose_device(const char *name, struct qn_device_choice *choice);

#endif
