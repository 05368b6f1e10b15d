/* Puts headers in the place of the lines that include them, as the four compilers share no other way to take
 * them from memory. Conditions are left to the compiler.
 *
 * A header with a guard is left out where it has certainly been included: earlier in this branch of an #if,
 * or before that #if. So the text grows with the sources, and not with the paths between them. */
#include "runtime/kernel/source.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct file {
    const quern_source *source;
    char *clean; /* once it has been needed */
    bool has_guard, has_pragma_once, is_included;
};

struct expansion {
    struct file *files; /* the module's, and then ours */
    size_t count;
    QN_LIST(char) text;
    QN_LIST(size_t) included; /* the files whose is_included is set, in order */
    QN_LIST(size_t) branches; /* for each open #if, how many of those came before it */
};

/* The directive's name, if this line is one. */
static const char *directive_of(const char *line) {
    line = qn_skip_blanks(line);
    return *line == '#' ? qn_skip_blanks(line + 1) : "";
}

static const char *after_word(const char *word) {
    return qn_skip_blanks(word + qn_word_length(word));
}

static const char *skip_empty_lines(const char *line) {
    while (*qn_skip_blanks(line) == '\n')
        line = qn_next_line(line);
    return line;
}

static bool opens_branch(const char *directive) {
    return qn_is_word(directive, "if") || qn_is_word(directive, "ifdef") || qn_is_word(directive, "ifndef");
}

static bool switches_branch(const char *directive) {
    return qn_is_word(directive, "else") || strncmp(directive, "elif", strlen("elif")) == 0;
}

static bool is_pragma_once(const char *directive) {
    return qn_is_word(directive, "pragma") && qn_is_word(after_word(directive), "once");
}

/* Whether all the text lies within "#ifndef X", "#define X" and their #endif. */
static bool has_guard(const char *text) {
    const char *first = skip_empty_lines(text), *line = skip_empty_lines(qn_next_line(first));
    const char *test = directive_of(first), *definition = directive_of(line);
    if (!qn_is_word(test, "ifndef") || !qn_is_word(definition, "define"))
        return false;
    const size_t length = qn_word_length(after_word(test));
    if (qn_word_length(after_word(definition)) != length ||
        strncmp(after_word(test), after_word(definition), length) != 0)
        return false;
    for (int depth = 1; *line; line = qn_next_line(line)) {
        const char *directive = directive_of(line);
        depth += opens_branch(directive) - qn_is_word(directive, "endif");
        if (depth == 0)
            return !*skip_empty_lines(qn_next_line(line));
        if (depth == 1 && switches_branch(directive))
            break;
    }
    return false;
}

static quern_status read_once(struct file *file) {
    if (file->clean)
        return QUERN_OK;
    QN_TRY(qn_clean_source(file->source, &file->clean));
    file->has_guard = has_guard(file->clean);
    for (const char *line = file->clean; *line; line = qn_next_line(line))
        file->has_pragma_once |= is_pragma_once(directive_of(line));
    return QUERN_OK;
}

static struct file *file_named(const struct expansion *e, const char *name) {
    for (struct file *file = e->files; file < e->files + e->count; file++)
        if (strcmp(file->source->name, name) == 0)
            return file;
    return NULL;
}

/* As a compiler does, looks beside the including file first. */
static struct file *find(const struct expansion *e, const char *includer, const char *name, int length) {
    char path[PATH_MAX];
    const char *slash = strrchr(includer, '/'), *rest = name;
    size_t folder = slash ? (size_t)(slash + 1 - includer) : 0;
    for (;;) {
        const char *parent = folder ? memrchr(includer, '/', folder - 1) : NULL;
        parent = parent ? parent + 1 : includer;
        if (strncmp(rest, "../", 3) == 0 && folder && strncmp(parent, "../", 3) != 0)
            folder = (size_t)(parent - includer);
        else if (strncmp(rest, "./", 2) != 0)
            break;
        rest = strchr(rest, '/') + 1;
    }
    snprintf(path, sizeof path, "%.*s%.*s", (int)folder, includer, length - (int)(rest - name), rest);
    struct file *beside = file_named(e, path);
    snprintf(path, sizeof path, "%.*s", length, name);
    return beside ? beside : file_named(e, path);
}

static quern_status put_bytes(struct expansion *e, const char *bytes, size_t count) {
    QN_REQUIRE(e->text.count + count <= QN_MOST_SOURCE_BYTES,
               "with all that it includes, the source is longer than the limit of %s",
               qn_size(QN_MOST_SOURCE_BYTES).text);
    QN_TRY(QN_RESERVE(e->text, count + 1));
    *(char *)mempcpy(e->text.at + e->text.count, bytes, count) = '\0';
    e->text.count += count;
    return QUERN_OK;
}

static quern_status put(struct expansion *e, const char *text) {
    return put_bytes(e, text, strlen(text));
}

/* Tells the compiler where the next line comes from. Nothing in the name can end the string. */
static quern_status put_place(struct expansion *e, const struct file *file, size_t line) {
    char start[32];
    snprintf(start, sizeof start, "#line %zu \"", line);
    QN_TRY(put(e, start));
    for (const char *at = file->source->name; *at; at++) {
        if (strchr("\"\\?", *at))
            QN_TRY(put(e, "\\"));
        QN_TRY(put_bytes(e, (unsigned char)*at < ' ' ? " " : at, 1));
    }
    return put(e, "\"\n");
}

/* What a branch included may be missing after it. */
static void leave_branch(struct expansion *e, bool is_last) {
    if (e->branches.count == 0) /* the compiler will object */
        return;
    while (e->included.count > e->branches.at[e->branches.count - 1])
        e->files[e->included.at[--e->included.count]].is_included = false;
    e->branches.count -= is_last;
}

static quern_status put_file(struct expansion *e, struct file *file, unsigned depth);

/* `name` starts with its quotation mark. A missing file is an error only if the compiler gets to it. */
// NOLINTNEXTLINE(misc-no-recursion): to QN_MOST_INCLUDE_DEPTH
static quern_status put_include(struct expansion *e, const struct file *includer, const char *name,
                                unsigned depth) {
    const size_t length = strcspn(name + 1, "\"\n");
    struct file *file = length < PATH_MAX ? find(e, includer->source->name, name + 1, (int)length) : NULL;
    if (file)
        return put_file(e, file, depth + 1);
    QN_TRY(put(e, "#error there is no header "));
    QN_TRY(put_bytes(e, name, length + 1));
    return put(e, "\"\n");
}

// NOLINTNEXTLINE(misc-no-recursion): to QN_MOST_INCLUDE_DEPTH
static quern_status put_lines(struct expansion *e, const struct file *file, unsigned depth) {
    const char *guard = file->has_guard ? skip_empty_lines(file->clean) : NULL;
    bool has_included = false;
    size_t number = 1;
    for (const char *line = file->clean, *next; *line; line = next) {
        next = qn_next_line(line);
        for (const char *at = line; at < next; at++)
            number += *at == '\n';
        const char *directive = directive_of(line);
        const bool includes = qn_is_word(directive, "include") && *after_word(directive) == '"',
                   closes = qn_is_word(directive, "endif"), leaves = closes || switches_branch(directive),
                   is_dropped = is_pragma_once(directive);
        if (includes)
            QN_TRY(put_include(e, file, after_word(directive), depth));
        else if (!is_dropped)
            QN_TRY(put_bytes(e, line, (size_t)(next - line)));
        if (opens_branch(directive)) /* what a guard skips was included before */
            QN_TRY(QN_APPEND(e->branches, line == guard ? SIZE_MAX : e->included.count));
        if (leaves)
            leave_branch(e, closes);
        /* A compiler counts the lines of a branch that it skips, and ignores their #line. */
        has_included |= includes;
        if (includes || is_dropped || (leaves && has_included))
            QN_TRY(put_place(e, file, number));
    }
    return QUERN_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): to QN_MOST_INCLUDE_DEPTH
static quern_status put_file(struct expansion *e, struct file *file, unsigned depth) {
    if (file->is_included)
        return QUERN_OK;
    QN_REQUIRE(depth <= QN_MOST_INCLUDE_DEPTH, "includes are nested more than %d deep at %s; give it a guard",
               QN_MOST_INCLUDE_DEPTH, file->source->name);
    QN_TRY(read_once(file));
    const size_t index = (size_t)(file - e->files);
    if (file->has_guard || file->has_pragma_once) {
        QN_TRY(QN_APPEND(e->included, index));
        file->is_included = true;
    }
    if (file->has_pragma_once) {
        char guard[64];
        snprintf(guard, sizeof guard, "#ifndef QK_ONCE_%zu\n#define QK_ONCE_%zu\n", index, index);
        QN_TRY(put(e, guard));
    }
    QN_TRY(put_place(e, file, 1));
    QN_TRY(put_lines(e, file, depth));
    return put(e, file->has_pragma_once ? "\n#endif\n" : "\n"); /* in case its last line end is escaped */
}

static struct file *our_header(const struct expansion *e, const char *name) {
    const struct expansion ours = {.files = e->files + e->count - qn_header_count, .count = qn_header_count};
    return file_named(&ours, name);
}

static quern_status put_module(struct expansion *e, const quern_module *module, const char *backend) {
    if (module->is_users)
        QN_TRY(put(e, "#define QK_USERS_MODULE 1\n"));
    if (backend) {
        char language[64];
        snprintf(language, sizeof language, "backends/%s/language.h", backend);
        QN_TRY(put_file(e, our_header(e, language), 0));
    }
    QN_TRY(put_file(e, our_header(e, "kernels/language.h"), 0));
    return put_file(e, e->files, 0);
}

quern_status qn_expand_module(const quern_module *module, const char *backend, char **text) {
    struct expansion e = {.count = (size_t)module->source_count + qn_header_count};
    e.files = calloc(e.count, sizeof *e.files);
    QN_ALLOCATED(e.files);
    for (size_t k = 0; k < e.count; k++)
        e.files[k].source =
            k < module->source_count ? &module->sources[k] : &qn_headers[k - module->source_count];
    const quern_status status = put_module(&e, module, backend);
    for (size_t k = 0; k < e.count; k++)
        free(e.files[k].clean);
    free(e.files);
    free(e.included.at);
    free(e.branches.at);
    if (status != QUERN_OK)
        free(e.text.at);
    *text = status == QUERN_OK ? e.text.at : NULL;
    return status;
}
