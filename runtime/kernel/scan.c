/* Reads what a module's text declares: its kernels, their buffers, and its flags. */
#include "runtime/kernel/source.h"

#include <stdlib.h>
#include <string.h>

static const char *skip_space(const char *at) {
    return at + strspn(at, " \t\f\v\n\\");
}

/* The next identifier or other character that lies outside directives and strings. */
static const char *next_token(const char *at) {
    const size_t length = qn_word_length(at);
    if (*at == '"')
        at += 1 + strcspn(at + 1, "\"\n");
    for (at = skip_space(at + (length ? length : *at != '\0')); *at == '#';)
        at = skip_space(qn_next_line(at));
    return at;
}

static const char *first_token(const char *text) {
    text = skip_space(text);
    while (*text == '#')
        text = skip_space(qn_next_line(text));
    return text;
}

/* The first argument, if this is a use of the macro; else NULL. */
static const char *arguments_of(const char *token, const char *macro) {
    return qn_is_word(token, macro) && *next_token(token) == '(' ? next_token(next_token(token)) : NULL;
}

/* Reads "(T, a)(U, b))". */
static void read_buffers(const char *token, struct qn_declaration *kernel) {
    int count = 0;
    for (; *token == '(' && count < QUERN_MAX_OPERANDS; token = next_token(token)) {
        struct qn_declared_buffer *buffer = &kernel->buffers[count++];
        *buffer = (struct qn_declared_buffer){.comparison = QUERN_AS_BYTES};
        for (; *token && *token != ')'; token = next_token(token)) {
            buffer->is_const |= qn_is_word(token, "const");
            if (qn_is_word(token, "float") || qn_is_word(token, "double"))
                buffer->comparison = *token == 'f' ? QUERN_AS_FLOATS : QUERN_AS_DOUBLES;
        }
    }
    kernel->buffer_count = *token == ')' ? count : QN_UNKNOWN_BUFFERS;
}

static bool have_same_buffers(const struct qn_declaration *a, const struct qn_declaration *b) {
    bool same = a->buffer_count == b->buffer_count;
    for (int k = 0; k < a->buffer_count && same; k++)
        same = a->buffers[k].is_const == b->buffers[k].is_const &&
               a->buffers[k].comparison == b->buffers[k].comparison;
    return same;
}

/* A kernel may have a version on each side of an #if. */
static quern_status add_kernel(qn_declarations *kernels, const struct qn_declaration *kernel) {
    for (size_t k = 0; k < kernels->count; k++) {
        struct qn_declaration *other = &kernels->at[k];
        if (strcmp(other->name, kernel->name) != 0)
            continue;
        if (!have_same_buffers(other, kernel))
            other->buffer_count = QN_UNKNOWN_BUFFERS;
        other->has_table &= kernel->has_table;
        other->has_exchanges &= kernel->has_exchanges;
        other->has_shared &= kernel->has_shared;
        return QUERN_OK;
    }
    QN_REQUIRE(kernels->count < QN_MOST_KERNELS, "the module has more kernels than the limit of %d",
               QN_MOST_KERNELS);
    return QN_APPEND(*kernels, *kernel);
}

/* Reads from a kernel's name to the brace that closes its body. What follows an #if may not be compiled. */
static const char *read_kernel(const char *token, struct qn_declaration *kernel) {
    bool is_certain = true;
    for (int depth = 0; *token && !qn_is_word(token, "QK_KERNEL");) {
        const char *buffers = arguments_of(token, "QK_BUFFERS"), *next = next_token(token);
        if (buffers && is_certain)
            read_buffers(buffers, kernel);
        kernel->has_table |= is_certain && qn_is_word(token, "QK_TABLE");
        kernel->has_shared |= is_certain && qn_is_word(token, "QK_SHARED");
        kernel->has_exchanges |= is_certain && qn_is_word(token, "QK_EXCHANGE_ROOM");
        is_certain &= !memchr(token, '#', (size_t)(next - token));
        depth += (*token == '{') - (*token == '}');
        if (*token == '}' && depth == 0)
            break;
        token = next;
    }
    return token;
}

static quern_status scan_kernels(const char *text, qn_declarations *kernels) {
    for (const char *token = first_token(text); *token;) {
        const char *name = arguments_of(token, "QK_KERNEL");
        token = next_token(token);
        if (!name)
            continue;
        struct qn_declaration kernel = {.buffer_count = QN_UNKNOWN_BUFFERS};
        QN_REQUIRE(qn_word_length(name) < sizeof kernel.name,
                   "the name of kernel %.20s... is longer than the limit of %zu", name,
                   sizeof kernel.name - 1);
        memcpy(kernel.name, name, qn_word_length(name));
        token = read_kernel(token, &kernel);
        QN_TRY(add_kernel(kernels, &kernel));
    }
    return QUERN_OK;
}

quern_status qn_scan_kernels(const quern_module *module, qn_declarations *kernels) {
    char *text;
    QN_TRY(qn_expand_module(module, NULL, &text));
    const quern_status status = scan_kernels(text, kernels);
    free(text);
    return status;
}

/* `at` is within a string. */
static quern_status add_words(const char *at, qn_flags *flags) {
    for (size_t length; (length = strcspn(at += strspn(at, " "), " \"\n")); at += length) {
        QN_TRY(QN_RESERVE(*flags, 1));
        QN_ALLOCATED(flags->at[flags->count++] = strndup(at, length));
    }
    return QUERN_OK;
}

quern_status qn_scan_flags(const char *text, const char *const *places, qn_flags *flags) {
    for (const char *token = first_token(text); *token; token = next_token(token)) {
        const char *where = arguments_of(token, "QK_BUILD_FLAGS");
        const char *string = where ? next_token(next_token(where)) : "";
        for (const char *const *place = places; *place && *string == '"'; place++)
            if (qn_is_word(where, *place))
                QN_TRY(add_words(string + 1, flags));
    }
    return QUERN_OK;
}
