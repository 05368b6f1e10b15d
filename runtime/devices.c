/* Lists devices, and finds one by name. */
#include "runtime/devices.h"

#include "quern/team.h"
#include "runtime/estimate.h"
#include "support/cores.h"
#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *quern_backend_name(unsigned index) {
    return index < qn_backend_count ? qn_backends[index]->name : NULL;
}

static const struct qn_backend *backend_named(const char *name, size_t length) {
    for (unsigned b = 0; b < qn_backend_count; b++)
        if (strlen(qn_backends[b]->name) == length && strncmp(name, qn_backends[b]->name, length) == 0)
            return qn_backends[b];
    return NULL;
}

static quern_status count_devices(const struct qn_backend *backend, unsigned *present) {
    return qn_is_callable(backend) ? backend->count(present) : qn_refuse_after_fork();
}

static quern_status describe(const struct qn_backend *backend, unsigned index,
                             struct qn_device_choice *choice) {
    *choice = (struct qn_device_choice){.backend = backend, .index = index};
    QN_TRY(backend->describe(index, &choice->facts));
    choice->facts.details.largest_group = choice->facts.max_items;
    choice->facts.details.shared_bytes = choice->facts.shared_bytes;
    quern_device_info *info = &choice->facts.info;
    if (backend == &qn_backend_cpu)
        snprintf(info->id, sizeof info->id, "%s", backend->name);
    else
        snprintf(info->id, sizeof info->id, "%s:%u", backend->name, index);
    return QUERN_OK;
}

quern_status quern_devices(const char *backend_name, quern_device_info *devices, size_t capacity,
                           size_t *count) {
    QN_REQUIRE(backend_name && count && (devices || !capacity), "quern_devices got a NULL argument");
    *count = 0;
    const struct qn_backend *backend = backend_named(backend_name, strlen(backend_name));
    QN_REQUIRE(backend, "there is no back end named '%s'", backend_name);
    unsigned present = 0;
    QN_TRY(count_devices(backend, &present));
    quern_status status = QUERN_OK;
    for (unsigned index = 0; index < present; index++) {
        struct qn_device_choice choice;
        status = describe(backend, index, &choice);
        if (status == QUERN_OK && (*count)++ < capacity)
            devices[*count - 1] = choice.facts.info;
    }
    return *count ? QUERN_OK : status;
}

/* A back end's first usable GPU or, if `any` and it has none, its first usable device. */
static quern_status choose_first(const struct qn_backend *backend, bool any,
                                 struct qn_device_choice *choice) {
    unsigned present = 0;
    QN_TRY(count_devices(backend, &present));
    quern_status status = QUERN_DEVICE;
    for (unsigned index = 0; index < present; index++) {
        struct qn_device_choice candidate;
        if (describe(backend, index, &candidate) != QUERN_OK)
            continue;
        if (candidate.facts.info.is_gpu || (any && status != QUERN_OK)) {
            *choice = candidate;
            status = QUERN_OK;
        }
        if (candidate.facts.info.is_gpu)
            break;
    }
    return status;
}

static quern_status choose_named(const struct qn_backend *backend, const char *suffix,
                                 struct qn_device_choice *choice) {
    unsigned present = 0, index = 0;
    QN_TRY(count_devices(backend, &present));
    if (strspn(suffix, "0123456789") < strlen(suffix)) {
        QN_TRY(backend->find(suffix, &index));
        QN_TRY(describe(backend, index, choice));
        snprintf(choice->facts.info.id, sizeof choice->facts.info.id, "%s:%s", backend->name, suffix);
        return QUERN_OK;
    }
    const unsigned long number = strtoul(suffix, NULL, 10);
    if (number >= present)
        return qn_fail(QUERN_DEVICE, "the last one is %s:%u", backend->name, present - 1);
    return describe(backend, (unsigned)number, choice);
}

const char *qn_device_name(const char *name) {
    if (!name)
        name = getenv("QUERN_DEVICE"); // NOLINT(concurrency-mt-unsafe): we never set a variable
    return name && *name ? name : "auto";
}

const char *quern_device_for(const char *device, quern_estimate job, bool gpu_is_started) {
    /* To load a driver, open the card, load and test the kernels, and close it: see docs/performance.md. */
    const double start_seconds = 0.33;
    const bool cpu_is_quicker = job.cpu_seconds <= job.gpu_seconds + (gpu_is_started ? 0 : start_seconds);
    return cpu_is_quicker && strcmp(qn_device_name(device), "auto") == 0 ? "cpu" : device;
}

double qn_curve_cores_for(unsigned threads) {
    const double ifma_gain = 2.2; /* fitted to the commands of docs/performance.md */
    struct qn_device_choice cpu;
    const bool has_ifma = describe(&qn_backend_cpu, 0, &cpu) == QUERN_OK && cpu.facts.has_ifma;
    return qn_cores_for(threads) * (has_ifma ? ifma_gain : 1);
}

quern_status qn_choose_device(const char *name, struct qn_device_choice *choice) {
    name = qn_device_name(name);
    QN_REQUIRE(!quern_names_group(name), "'%s' names a group of devices, and a context has one", name);
    if (strcmp(name, "auto") == 0) {
        for (unsigned b = 0; qn_backends[b] != &qn_backend_cpu; b++)
            if (choose_first(qn_backends[b], false, choice) == QUERN_OK)
                return QUERN_OK;
        return describe(&qn_backend_cpu, 0, choice);
    }
    const size_t length = strcspn(name, ":");
    const struct qn_backend *backend = backend_named(name, length);
    const char *suffix = name[length] ? name + length + 1 : NULL;
    const bool numbered = suffix && strspn(suffix, "0123456789") == strlen(suffix);
    QN_REQUIRE(backend && (!suffix || (*suffix && (numbered || backend->find))),
               "'%s' is not a device's name; use auto, cpu, cuda[:N], hip[:N] or opencl[:N]", name);
    const quern_status status =
        suffix ? choose_named(backend, suffix, choice) : choose_first(backend, true, choice);
    return status == QUERN_OK ? status
                              : qn_fail(status, "device %s is not available: %s", name, quern_error());
}

quern_status quern_device_describe(const char *device, quern_device_details *details) {
    QN_REQUIRE(details, "quern_device_describe has nowhere to put the details");
    struct qn_device_choice choice;
    QN_TRY(qn_choose_device(device, &choice));
    *details = choice.facts.details;
    return QUERN_OK;
}
