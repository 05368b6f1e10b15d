/* `quern devices` lists what each back end finds, or why it finds nothing. `quern clear-cache` forgets the
 * programs and launch shapes that were made for those devices. */
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64 }; /* of one back end */

static json_t *text_or_null(const char *text) {
    return *text ? cli_json_text(text) : json_null();
}

static json_t *describe(const quern_device_info *device, const quern_device_details *details) {
    return json_pack("{ss so sI so sb sb sI sI so so so so so sI sI}", "id", device->id, "name",
                     cli_json_text(device->name), "memory", (json_int_t)device->memory, "detail",
                     cli_json_text(device->detail), "gpu", device->is_gpu, "doubles", device->has_doubles,
                     "compute_units", (json_int_t)device->compute_units, "largest_buffer",
                     (json_int_t)device->largest_buffer, "vendor", text_or_null(details->vendor),
                     "architecture", text_or_null(details->architecture), "uuid", text_or_null(details->uuid),
                     "pci_address", text_or_null(details->pci_address), "wave_width",
                     details->wave_width ? json_integer(details->wave_width) : json_null(), "largest_group",
                     (json_int_t)details->largest_group, "shared_bytes", (json_int_t)details->shared_bytes);
}

static json_t *describe_tuning(const quern_tuning *tuning) {
    json_t *result = json_pack("{sf sb}", "per_second", tuning->per_second, "cached", tuning->cached);
    for (size_t k = 0; k < QUERN_TUNED_VALUES && tuning->value_names[k]; k++)
        if (json_object_set_new(result, tuning->value_names[k], json_integer(tuning->values[k])) != 0)
            cli_out_of_memory();
    return result;
}

json_t *cli_json_device(const quern_context *context) {
    json_t *tunings = json_object();
    const quern_tuning *tuning = NULL;
    for (unsigned index = 0; (tuning = quern_context_tuning(context, index)); index++)
        if (json_object_set_new(tunings, tuning->name, describe_tuning(tuning)) != 0)
            cli_out_of_memory();
    return json_pack("{so so}", "device_facts",
                     describe(quern_context_device(context), quern_context_details(context)), "tuning",
                     tunings);
}

void cli_choose_device(struct cli *cli, quern_estimate job) {
    cli->options.device = quern_device_for(cli->options.device, job, false);
}

static void print_device(const quern_device_info *device, const quern_device_details *details) {
    printf("%-10s%s, %s, %u %s%s%s (%s)\n", device->id, device->name, cli_size(device->memory).text,
           device->compute_units, device->is_gpu ? "compute unit" : "thread",
           device->compute_units == 1 ? "" : "s", device->has_doubles ? "" : ", no doubles", device->detail);
    printf("%-10sgroups of up to %u items and %s", "", details->largest_group,
           cli_size(details->shared_bytes).text);
    if (details->wave_width > 1)
        printf(", waves of %u", details->wave_width);
    if (details->pci_address[0])
        printf(", PCI %s", details->pci_address);
    if (details->uuid[0])
        printf(", UUID %s", details->uuid);
    putchar('\n');
}

static enum cli_exit run_devices(struct cli *cli) {
    json_t *found = json_array(), *unavailable = json_object();
    int failed = 0;
    const char *backend = NULL;
    for (unsigned index = 0; (backend = quern_backend_name(index)); index++) {
        quern_device_info devices[MAX_DEVICES];
        size_t count = 0;
        if (quern_devices(backend, devices, MAX_DEVICES, &count) != QUERN_OK) {
            failed |= json_object_set_new(unavailable, backend, cli_json_text(quern_error()));
            continue;
        }
        for (size_t i = 0; i < count && i < MAX_DEVICES; i++) {
            quern_device_details details = {0};
            quern_device_describe(devices[i].id, &details);
            failed |= json_array_append_new(found, describe(&devices[i], &details));
            if (!cli->json)
                print_device(&devices[i], &details);
        }
    }
    json_t *result = json_pack("{so so}", "devices", found, "unavailable", unavailable);
    if (failed || !result)
        cli_out_of_memory();
    if (cli->json)
        return cli_print_json(result, NULL);

    if (json_object_size(unavailable))
        puts("\nNot available:");
    json_t *why = NULL;
    json_object_foreach(unavailable, backend, why) printf("%-10s%s\n", backend, json_string_value(why));
    json_decref(result);
    return CLI_DONE;
}

const struct cli_command cli_devices = {
    .name = "devices",
    .summary = "List the devices, and say why a back end has none.",
    .run = run_devices,
};

static enum cli_exit run_clear_cache(struct cli *cli) {
    const enum cli_exit code = cli_status(quern_clear_cache());
    return code == CLI_DONE && cli->json ? cli_print_json(json_object(), NULL) : code;
}

const struct cli_command cli_clear_cache = {
    .name = "clear-cache",
    .summary = "Delete the compiled programs and tuned launch shapes that are cached on this host.",
    .run = run_clear_cache,
};
