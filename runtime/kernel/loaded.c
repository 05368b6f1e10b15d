/* Gets a module's code onto a device: from the image that was built for it, or else from its source, by way
 * of the disk cache. */
#include "runtime/kernel/loaded.h"

#include "runtime/kernel/source.h"
#include "support/cache.h"

#include <string.h>
#include <sys/utsname.h>

/* Takes over `bytes`, which a zero byte follows. */
static quern_status load_bytes(quern_context *context, const quern_module *module, char *bytes, size_t count,
                               struct qn_loaded *loaded) {
    const quern_image image = {context->facts.target, bytes, bytes + count};
    void *code = NULL;
    QN_TRY_OR(QN_DEVICE_CALL(context, load, module, &image, &code), free(bytes));
    loaded->code = code;
    loaded->image = bytes;
    return QUERN_OK;
}

static quern_status compile(const quern_context *context, struct qn_compilation *compilation) {
    struct utsname host = {0};
    uname(&host);
    const char *places[] = {context->backend->name, context->facts.target, host.machine, NULL};
    if (!qn_is_host(context))
        places[2] = NULL;
    qn_flags flags = {0};
    quern_status status =
        qn_scan_flags(compilation->text, places + (strcmp(places[0], places[1]) == 0), &flags);
    compilation->flags = (const char *const *)flags.at;
    compilation->flag_count = flags.count;
    if (status == QUERN_OK)
        status = context->backend->compile(compilation);
    while (flags.count)
        free(flags.at[--flags.count]);
    free((void *)flags.at);
    return status;
}

/* The key leaves out the compiler, which would have to be loaded to tell its version: code from any will do,
 * unless the device refuses it. */
static quern_status load_compiled(quern_context *context, const quern_module *module, const char *text,
                                  bool may_compile, struct qn_loaded *loaded) {
    const char *const key[] = {quern_version(), context->backend->name, context->facts.info.detail, text,
                               NULL};
    size_t bytes = 0;
    char *cached = qn_cache_read(QN_CACHED_PROGRAM, key, &bytes);
    if (cached) {
        cached[bytes] = '\0';
        if (load_bytes(context, module, cached, bytes, loaded) == QUERN_OK)
            return QUERN_OK;
    }
    if (!may_compile)
        return QUERN_DEVICE;
    qn_log(context, QUERN_LOG_INFO, "compiling %s for %s", module->name, context->facts.info.id);
    struct qn_compilation compilation = {
        .name = module->name, .text = text, .architecture = context->facts.details.architecture};
    QN_TRY_OR(compile(context, &compilation), free(compilation.code));
    qn_cache_write(QN_CACHED_PROGRAM, key, compilation.code, compilation.bytes);
    return load_bytes(context, module, compilation.code, compilation.bytes, loaded);
}

static quern_status load(quern_context *context, const quern_module *module, bool may_compile,
                         struct qn_loaded *loaded) {
    const char *const targets[] = {context->facts.target, context->facts.second_target};
    for (int choice = 0; choice < 2; choice++)
        for (unsigned k = 0; k < module->image_count; k++)
            if (strcmp(module->images[k].target, targets[choice]) == 0)
                return QN_DEVICE_CALL(context, load, module, &module->images[k], &loaded->code);
    char *text;
    const bool takes_source = !context->backend->compile; /* and then puts its language first itself */
    QN_TRY(qn_expand_module(module, takes_source ? NULL : context->backend->name, &text));
    if (takes_source)
        return load_bytes(context, module, text, strlen(text), loaded);
    const quern_status status = load_compiled(context, module, text, may_compile, loaded);
    free(text);
    return status;
}

quern_status qn_loaded_of(quern_context *context, const quern_module *module, struct qn_loaded **loaded) {
    struct qn_note *note;
    QN_TRY(qn_note_of(&context->tested->modules, module, &note));
    QN_ALLOCATED(note->value || (note->value = calloc(1, sizeof **loaded)));
    *loaded = note->value;
    return QUERN_OK;
}

quern_status qn_code_of(quern_context *context, const quern_module *module, void **code) {
    struct qn_loaded *loaded;
    QN_TRY(qn_loaded_of(context, module, &loaded));
    if (!loaded->code)
        QN_TRY(load(context, module, true, loaded));
    *code = loaded->code;
    return QUERN_OK;
}

quern_status qn_load(quern_context *context, const quern_module *module) {
    void *code;
    return qn_code_of(context, module, &code);
}

quern_status qn_load_cached(quern_context *context, const quern_module *module) {
    struct qn_loaded *loaded;
    QN_TRY(qn_loaded_of(context, module, &loaded));
    return loaded->code ? QUERN_OK : load(context, module, false, loaded);
}

void qn_unload(quern_context *context, const quern_module *module) {
    for (struct qn_note **link = &context->modules, *note; (note = *link);) {
        if (module && note->key != module) {
            link = &note->next;
            continue;
        }
        struct qn_loaded *loaded = note->value;
        if (loaded) {
            if (loaded->code)
                QN_DEVICE_FREE(context, unload, loaded->code);
            free(loaded->image);
            free(loaded->signatures);
            free(loaded);
        }
        *link = note->next;
        free(note);
    }
}
