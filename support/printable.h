/* Makes a message safe to print. Messages quote files and arguments, whose control characters a terminal
 * would obey. */
#ifndef QN_SUPPORT_PRINTABLE_H
#define QN_SUPPORT_PRINTABLE_H

#include <stdio.h>
#include <string.h>

/* The length of the well-formed UTF-8 character that starts a text (Unicode, table 3-7), or 0 if there is
 * none or it is a control other than a tab or a line feed. */
static inline size_t qn_printable_length(const unsigned char *text) {
    const unsigned lead = text[0];
    if (lead < 0x80)
        return (lead >= ' ' && lead != 0x7F) || lead == '\t' || lead == '\n';
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    const unsigned least = lead == 0xC2 || lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const unsigned most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (lead < 0xC2 || lead > 0xF4 || text[1] < least || text[1] > most)
        return 0;
    for (size_t k = 2; k < length; k++)
        if ((text[k] & 0xC0) != 0x80)
            return 0;
    return length;
}

/* Copies as much of a text as fits, with each byte that is not printable written as \xNN. */
static inline void qn_copy_printable(char *to, size_t capacity, const char *text) {
    size_t end = 0;
    while (*text) {
        const size_t length = qn_printable_length((const unsigned char *)text), written = length ? length : 4;
        if (end + written >= capacity)
            break;
        if (length)
            memcpy(to + end, text, length);
        else
            snprintf(to + end, written + 1, "\\x%02x", (unsigned char)*text);
        end += written;
        text += length ? length : 1;
    }
    to[end] = '\0';
}

#endif
