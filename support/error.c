/* Each thread's latest error message. */
#include "support/error.h"

#include "support/printable.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[QN_MESSAGE_BYTES];

const char *quern_error(void) {
    return message;
}

void qn_set_error(const char *format, ...) {
    char text[QN_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    qn_copy_printable(message, sizeof message, text);
}

struct qn_size_text qn_size(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    unsigned unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    struct qn_size_text size;
    snprintf(size.text, sizeof size.text, "%.4g %s", amount, units[unit]);
    return size;
}
