/* Takes comments and the marks of other systems' editors out of a source, and steps through what is left. */
#include "runtime/kernel/source.h"

#include <stdlib.h>
#include <string.h>

/* Copies a text with each CRLF or CR as a line feed, and ends its last line. `to` has two bytes to spare. */
static void copy_lines(char *to, const char *from) {
    for (; *from; from++)
        if (from[0] != '\r' || from[1] != '\n')
            *to++ = (char)(*from == '\r' ? '\n' : *from);
    memcpy(to, "\n", 2);
}

/* The length of the string or character constant that starts here. An unclosed one ends with its line. */
static size_t literal_length(const char *start) {
    const char *at = start + 1;
    while (*at && *at != '\n' && *at != *start)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return (size_t)(at - start) + (*at == *start);
}

/* Writes a blank for a comment, and its line ends. Those are escaped if the comment interrupts a line. */
static char *blank_out(char *to, const char *comment, const char *end, bool interrupts) {
    *to++ = ' ';
    for (; comment < end; comment++)
        if (*comment == '\n')
            to = stpcpy(to, interrupts ? "\\\n" : "\n");
    return to;
}

/* `to` has twice the room. Returns false if a comment is not closed. */
static bool copy_code(char *to, const char *from) {
    bool has_code = false; /* on this logical line */
    while (*from) {
        const char *end = from + 1;
        if (from[0] == '/' && (from[1] == '*' || from[1] == '/')) {
            end = from[1] == '*' ? strstr(from + 2, "*/") : qn_next_line(from);
            if (!end)
                return false;
            end += from[1] == '*' ? 2 : -1;
            to = blank_out(to, from, end, has_code);
            from = end;
            continue;
        }
        if (*from == '"' || *from == '\'')
            end = from + literal_length(from);
        else if (from[0] == '\\' && from[1] == '\n')
            end++;
        has_code = *from != '\n' && (has_code || (*from != ' ' && *from != '\t'));
        to = mempcpy(to, from, (size_t)(end - from));
        from = end;
    }
    *to = '\0';
    return true;
}

quern_status qn_clean_source(const quern_source *source, char **clean) {
    const char *text = source->text;
    QN_REQUIRE(strncmp(text, "\xFF\xFE", 2) != 0 && strncmp(text, "\xFE\xFF", 2) != 0,
               "%s is in UTF-16; save it as UTF-8", source->name);
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    const size_t room = strlen(text) + 2;
    char *lines = calloc(room, 1);
    *clean = lines ? malloc(2 * room) : NULL;
    quern_status status = *clean ? QUERN_OK : qn_fail_host_memory();
    if (*clean) {
        copy_lines(lines, text);
        if (!copy_code(*clean, lines))
            status = qn_fail(QUERN_INVALID, "%s has a comment that is not closed", source->name);
    }
    free(lines);
    return status;
}

const char *qn_skip_blanks(const char *at) {
    for (;; at += 2) {
        at += strspn(at, " \t\f\v");
        if (at[0] != '\\' || at[1] != '\n')
            return at;
    }
}

const char *qn_next_line(const char *at) {
    const char *end = strchrnul(at, '\n');
    while (*end && end > at && end[-1] == '\\')
        end = strchrnul(end + 1, '\n');
    return *end ? end + 1 : end;
}

size_t qn_word_length(const char *at) {
    return strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

bool qn_is_word(const char *at, const char *word) {
    const size_t length = strlen(word);
    return strncmp(at, word, length) == 0 && qn_word_length(at) == length;
}
