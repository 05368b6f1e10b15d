/* Turns the name of several devices into a list of single ones. */
#include "runtime/devices.h"
#include "runtime/team/team.h"

#include <stdio.h>
#include <string.h>

bool quern_names_group(const char *device) {
    device = qn_device_name(device);
    return strcmp(device, "all") == 0 || strchr(device, ',');
}

static quern_status add(struct qn_device_list *list, const char *name, size_t length) {
    QN_REQUIRE(list->count < QUERN_GROUP_MAX_SIZE, "a group has at most %d devices", QUERN_GROUP_MAX_SIZE);
    QN_REQUIRE(length > 0 && length < sizeof *list->names,
               "'%.*s' in a list of devices is not a device's name", (int)length, name);
    snprintf(list->names[list->count++], sizeof *list->names, "%.*s", (int)length, name);
    return QUERN_OK;
}

static quern_status add_cards(struct qn_device_list *list, const char *backend) {
    quern_device_info devices[QUERN_GROUP_MAX_SIZE];
    size_t count = 0;
    if (quern_devices(backend, devices, QUERN_GROUP_MAX_SIZE, &count) != QUERN_OK)
        return QUERN_OK;
    for (size_t k = 0; k < count && k < QUERN_GROUP_MAX_SIZE; k++)
        if (devices[k].is_gpu)
            QN_TRY(add(list, devices[k].id, strlen(devices[k].id)));
    return QUERN_OK;
}

/* A back end that uses no vendor's own handles would list the same cards again. */
static quern_status add_all_cards(struct qn_device_list *list) {
    for (unsigned b = 0; qn_backends[b] != &qn_backend_cpu; b++)
        if (qn_backends[b]->native_handles || list->count == 0)
            QN_TRY(add_cards(list, qn_backends[b]->name));
    return QUERN_OK;
}

quern_status qn_list_devices(const char *names, bool spread, struct qn_device_list *list) {
    names = qn_device_name(names);
    list->count = 0;
    if (strcmp(names, "all") == 0) {
        QN_TRY(add_all_cards(list));
        return add(list, "cpu", strlen("cpu"));
    }
    if (spread)
        QN_TRY(strcmp(names, "auto") == 0 ? add_all_cards(list) : add_cards(list, names));
    if (list->count > 0)
        return QUERN_OK;
    for (const char *name = names;; name++) {
        name += strspn(name, " ");
        const size_t end = strcspn(name, ",");
        size_t length = end;
        while (length > 0 && name[length - 1] == ' ')
            length--;
        QN_TRY(add(list, name, length));
        name += end;
        if (!*name)
            return QUERN_OK;
    }
}
