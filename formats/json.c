/* Between JSON files and trees whose numbers are strings. */
#include "formats/json.h"

#include "support/host.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 16 << 20, MAX_PLAIN_BYTES = 128 << 20, MAX_DIGITS = 116 };

static const char digits[] = "0123456789", hex_digits[] = "0123456789abcdefABCDEF";

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

/* Copies JSON with each number put in quotes. `quoted` has room for twice the text and one more. Returns its
 * length. */
static size_t quote_numbers(char *quoted, const char *text, size_t bytes) {
    size_t length = 0;
    bool in_string = false;
    for (size_t i = 0; i < bytes;) {
        if (!in_string && is_one_of(text[i], "-0123456789")) {
            quoted[length++] = '"';
            while (i < bytes && is_one_of(text[i], "+-.eE0123456789"))
                quoted[length++] = text[i++];
            quoted[length++] = '"';
            continue;
        }
        if (text[i] == '"')
            in_string = !in_string;
        else if (in_string && text[i] == '\\' && i + 1 < bytes)
            quoted[length++] = text[i++];
        quoted[length++] = text[i++];
    }
    return length;
}

/* Takes the quotes off the numbers, in place. For our own text, where no string has a digit at its start
 * unless it is a number. */
static void unquote_numbers(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++) {
        const size_t count = *from == '"' ? strspn(from + 1, digits) : 0;
        if (count) {
            to = (char *)memmove(to, from + 1, count) + count;
            from += count + 1;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
}

/* Reads the whole file, and gives the length of its text. rapidsnark and other C programs write a whole
 * buffer, so NULs may follow the text. */
static quern_status read_text(struct qn_input *input, const char *needed, char *text, size_t most,
                              size_t *bytes) {
    QN_TRY(qn_refuse_known_kind(input, needed));
    QN_TRY(qn_input_read(input, text, most + 1));
    size_t end = *bytes = strnlen(text, input->at);
    while (end < input->at && strchr(" \t\r\n", text[end])) /* which finds a NUL too */
        end++;
    QN_REQUIRE(end == input->at,
               "the file has NUL bytes, so it is UTF-16 or not text at all; save it as UTF-8");
    QN_REQUIRE(input->at <= most, "the file is longer than %s", qn_size(most).text);
    return QUERN_OK;
}

/* Makes a tree of a text, which may have a byte-order mark. `quoted` is room for quote_numbers, or
 * NULL to leave the numbers alone. */
static quern_status parse(const char *path, const char *text, size_t bytes, char *quoted, json_t **root) {
    const size_t mark = bytes >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t error;
    const size_t length = quoted ? quote_numbers(quoted, text + mark, bytes - mark) : bytes - mark;
    *root = json_loadb(quoted ? quoted : text + mark, length, JSON_REJECT_DUPLICATES, &error);
    if (!*root && (!error.text[0] || json_error_code(&error) == json_error_out_of_memory))
        return qn_fail_host_memory();
    QN_REQUIRE(*root, "%s:%d: this is not JSON: %s", path, error.line, error.text);
    return QUERN_OK;
}

quern_status qn_json_read(struct qn_input *input, const char *path, const char *needed, json_t **root) {
    *root = NULL;
    char *text = malloc(3 * MAX_BYTES + 1); /* and then its quoted copy; only what is used is touched */
    QN_ALLOCATED(text);
    size_t bytes = 0;
    quern_status status = qn_blame_file(read_text(input, needed, text, MAX_BYTES, &bytes), path);
    if (status == QUERN_OK)
        status = parse(path, text, bytes, text + bytes, root);
    free(text);
    return status;
}

quern_status qn_json_parse_plain(const char *text, size_t bytes, const char *name, json_t **root) {
    enum { TREE_BYTES_PER_BYTE = 16 };
    *root = NULL;
    QN_REQUIRE(bytes <= MAX_PLAIN_BYTES, "%s: the text is longer than %s", name,
               qn_size(MAX_PLAIN_BYTES).text);
    QN_TRY(qn_host_admit(TREE_BYTES_PER_BYTE * bytes));
    return parse(name, text, bytes, NULL, root);
}

quern_status qn_json_load_plain(const char *path, const char *needed, json_t **root) {
    *root = NULL;
    char *text = malloc(MAX_PLAIN_BYTES + 1);
    QN_ALLOCATED(text);
    struct qn_input input = {0};
    size_t bytes = 0;
    quern_status status = qn_input_open(&input, path, QN_FILE_OR_PIPE);
    if (status == QUERN_OK)
        status = read_text(&input, needed, text, MAX_PLAIN_BYTES, &bytes);
    qn_input_close(&input);
    status = status == QUERN_OK ? qn_json_parse_plain(text, bytes, path, root) : qn_blame_file(status, path);
    free(text);
    return status;
}

quern_status qn_json_text(json_t *root, bool bare, char **text) {
    const size_t flags = bare ? JSON_COMPACT : JSON_INDENT(1),
                 bytes = root ? json_dumpb(root, NULL, 0, flags) : 0;
    *text = bytes ? calloc(bytes + 1, 1) : NULL;
    if (*text && json_dumpb(root, *text, bytes, flags) != bytes) {
        free(*text);
        *text = NULL;
    }
    json_decref(root);
    QN_ALLOCATED(*text);
    if (bare)
        unquote_numbers(*text);
    return QUERN_OK;
}

quern_status qn_json_integer(const json_t *value, const char *name, uint64_t *integer, unsigned limbs) {
    QN_REQUIRE(value, "%s is missing", name);
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    const bool has_sign = *text == '-', is_hex = strncmp(text + has_sign, "0x", 2) == 0;
    text += has_sign + 2 * is_hex;
    QN_REQUIRE(*text && !text[strspn(text, is_hex ? hex_digits : digits)], "%s is not a whole number", name);
    if (has_sign || (!is_hex && text[0] == '0' && text[1]))
        return qn_fail(QUERN_REJECTED, "%s is not canonical: it has a sign or a leading zero", name);
    memset(integer, 0, limbs * sizeof *integer);
    for (; *text; text++) {
        __uint128_t carry = strtoul((const char[]){*text, '\0'}, NULL, 16);
        for (unsigned i = 0; i < limbs; i++, carry >>= 64)
            integer[i] = (uint64_t)(carry += (__uint128_t)integer[i] * (is_hex ? 16 : 10));
        if (carry)
            return qn_fail(QUERN_REJECTED, "%s is not canonical: it has more than %u bits", name, 64 * limbs);
    }
    return QUERN_OK;
}

quern_status qn_json_count(const json_t *object, const char *name, uint32_t *count) {
    uint64_t value;
    QN_TRY(qn_json_integer(json_object_get(object, name), name, &value, 1));
    if (value > UINT32_MAX)
        return qn_fail(QUERN_REJECTED, "%s is too large", name);
    *count = (uint32_t)value;
    return QUERN_OK;
}

json_t *qn_json_of_integer(const uint64_t *integer, unsigned limbs) {
    uint64_t rest[QN_JSON_MOST_LIMBS] = {0};
    char text[MAX_DIGITS + 1] = "", *first = text + MAX_DIGITS;
    memcpy(rest, integer, limbs * sizeof *integer);
    do {
        __uint128_t remainder = 0;
        for (unsigned i = limbs; i--; remainder %= 10) {
            remainder = remainder << 64 | rest[i];
            rest[i] = (uint64_t)(remainder / 10);
        }
        *--first = digits[remainder];
        while (limbs && !rest[limbs - 1])
            limbs--;
    } while (limbs);
    return json_string(first);
}

quern_status qn_json_list(const json_t *value, const char *name, size_t count) {
    QN_REQUIRE(value, "%s is missing", name);
    QN_REQUIRE(json_is_array(value) && json_array_size(value) == count, "%s is not a list of %zu items", name,
               count);
    return QUERN_OK;
}

json_t *qn_json_append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}
