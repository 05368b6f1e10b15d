/* Modules that a user compiles at run time. They have sources and no images. */
#include "runtime/kernel/loaded.h"
#include "runtime/kernel/users.h"
#include "runtime/memory.h"
#include "runtime/observe.h"
#include "support/digest.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

struct compiled {
    quern_module module; /* first, so that each leads to the other */
    quern_context *context;
    char digest[17];
    quern_source *sources;
    char **entries;
    quern_kernel *kernels;
};

const quern_context *qn_module_owner(const quern_module *module) {
    return module->image_count ? NULL : ((const struct compiled *)module)->context;
}

static quern_status check_sources(const quern_source *sources, size_t count) {
    QN_REQUIRE(sources && count, "there is no source to compile");
    QN_REQUIRE(count <= QN_MOST_SOURCES, "%zu sources are more than the limit of %d", count, QN_MOST_SOURCES);
    size_t room = QN_MOST_SOURCE_BYTES;
    for (size_t k = 0; k < count; k++) {
        const char *name = sources[k].name;
        QN_REQUIRE(name && *name && sources[k].text, "source %zu has no name, or no text", k);
        QN_REQUIRE(strnlen(name, PATH_MAX) < PATH_MAX, "the name of source %zu is too long", k);
        const size_t bytes = strnlen(sources[k].text, room + 1);
        QN_REQUIRE(bytes <= room, "the sources are longer than the limit of %s",
                   qn_size(QN_MOST_SOURCE_BYTES).text);
        room -= bytes;
        for (size_t j = 0; j < k; j++)
            QN_REQUIRE(strcmp(name, sources[j].name) != 0, "two sources are named %s", name);
    }
    return QUERN_OK;
}

static quern_status copy_sources(struct compiled *compiled, const quern_source *sources, size_t count) {
    quern_module *module = &compiled->module;
    QN_ALLOCATED(module->sources = compiled->sources = calloc(count, sizeof *sources));
    module->source_count = (unsigned)count;
    uint64_t digest = 0;
    for (size_t k = 0; k < count; k++) {
        compiled->sources[k] = (quern_source){strdup(sources[k].name), strdup(sources[k].text)};
        QN_ALLOCATED(compiled->sources[k].name && compiled->sources[k].text);
        digest = qn_digest(digest, sources[k].text, strlen(sources[k].text));
    }
    snprintf(compiled->digest, sizeof compiled->digest, "%016" PRIx64, digest);
    module->name = compiled->sources[0].name;
    module->digest = compiled->digest;
    return QUERN_OK;
}

static quern_status name_kernels(struct compiled *compiled, const qn_declarations *declared) {
    quern_module *module = &compiled->module;
    const unsigned count = (unsigned)declared->count;
    QN_ALLOCATED(compiled->kernels = calloc(count + 1, sizeof *compiled->kernels));
    QN_ALLOCATED(compiled->entries = (char **)calloc(2 * count + 1, sizeof *compiled->entries));
    module->entries = (const char *const *)compiled->entries;
    for (char *entry; module->entry_count < 2 * count; compiled->entries[module->entry_count++] = entry) {
        const unsigned k = module->entry_count;
        QN_ALLOCATED(
            asprintf(&entry, "qk_%s%s", k < count ? "" : "limits_of_", declared->at[k % count].name) > 0);
        if (k < count)
            compiled->kernels[k] = (quern_kernel){module, k, entry + strlen("qk_")};
    }
    return QUERN_OK;
}

static quern_status find_kernels(struct compiled *compiled) {
    qn_declarations declared = {0};
    quern_status status = qn_scan_kernels(&compiled->module, &declared);
    if (status == QUERN_OK)
        status = name_kernels(compiled, &declared);
    free(declared.at);
    return status;
}

static quern_status build(struct compiled *compiled, const quern_source *sources, size_t count) {
    quern_context *context = compiled->context;
    QN_TRY(copy_sources(compiled, sources, count));
    QN_TRY(find_kernels(compiled));
    const quern_status status = qn_load(context, &compiled->module);
    if (status != QUERN_NO_MEMORY || !qn_may_leave_device(context)) /* else its launches go to the CPU */
        QN_TRY(status);
    QN_REQUIRE(compiled->module.entry_count, "%s has no QK_KERNEL", compiled->module.name);
    /* OpenCL compiles at the first launch. Any other failure may be this kernel's alone. */
    struct qn_limits limits;
    if (!context->backend->compile && qn_ask_limits(context, compiled->kernels, &limits) == QUERN_INVALID)
        return QUERN_INVALID;
    return QUERN_OK;
}

quern_status quern_module_compile(quern_context *context, const quern_source *sources, size_t count,
                                  quern_module **module) {
    QN_OBSERVE(context);
    QN_REQUIRE(module, "quern_module_compile has nowhere to put the module");
    *module = NULL;
    QN_REQUIRE(context, "the context is NULL");
    QN_TRY(check_sources(sources, count));
    struct compiled *compiled = malloc(sizeof *compiled);
    QN_ALLOCATED(compiled);
    *compiled =
        (struct compiled){.module = {.format = QUERN_MODULE_FORMAT, .is_users = true}, .context = context};
    QN_TRY_OR(build(compiled, sources, count), quern_module_destroy(&compiled->module));
    *module = &compiled->module;
    return QUERN_OK;
}

/* From the context, and from those that work for it. */
static void unload(quern_context *context, const quern_module *module) { // NOLINT(misc-no-recursion): twice
    if (!context)
        return;
    qn_wait_all(context);
    qn_unload(context, module);
    unload(context->host, module);
    unload(context->twin, module);
}

void quern_module_destroy(quern_module *module) {
    if (!module || !qn_module_owner(module))
        return;
    struct compiled *compiled = (struct compiled *)module;
    unload(compiled->context, module);
    for (unsigned k = 0; k < module->source_count; k++) {
        free((char *)compiled->sources[k].name);
        free((char *)compiled->sources[k].text);
    }
    for (unsigned k = 0; k < module->entry_count; k++)
        free(compiled->entries[k]);
    free(compiled->sources);
    free((void *)compiled->entries);
    free(compiled->kernels);
    free(compiled);
}

quern_status quern_module_kernel(const quern_module *module, const char *name, const quern_kernel **kernel) {
    QN_REQUIRE(kernel, "quern_module_kernel has nowhere to put the kernel");
    *kernel = NULL;
    QN_REQUIRE(module && name, "the module or the kernel's name is NULL");
    QN_REQUIRE(qn_module_owner(module), "the module is not from quern_module_compile");
    const quern_kernel *kernels = ((const struct compiled *)module)->kernels;
    for (*kernel = kernels; (*kernel)->name; ++*kernel)
        if (strcmp((*kernel)->name, name) == 0)
            return QUERN_OK;
    *kernel = NULL;
    qn_set_error("%s has no kernel %s; it has %s", module->name, name, kernels->name);
    while ((++kernels)->name)
        qn_set_error("%s, %s", quern_error(), kernels->name);
    return QUERN_INVALID;
}
