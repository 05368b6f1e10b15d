/* The one way to report an error: `return qn_fail(status, "cause; remedy")`, and QN_TRY to pass one up. */
#ifndef QN_SUPPORT_ERROR_H
#define QN_SUPPORT_ERROR_H

#include "quern/device.h"

enum { QN_MESSAGE_BYTES = 1024 };

/* Sets the calling thread's message. The arguments may include quern_error(), to add to it. Control
 * characters and bytes that are not UTF-8 are escaped. */
void qn_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define qn_fail(status, ...) (qn_set_error(__VA_ARGS__), (status))
#define qn_fail_host_memory() qn_fail(QUERN_NO_MEMORY, "the host is out of memory")

/* Passes a failure up, after `undo` has released what the function made so far. */
#define QN_TRY_OR(call, undo)                                                                                \
    do {                                                                                                     \
        const quern_status qn_tried = (call);                                                                \
        if (qn_tried != QUERN_OK)                                                                            \
            return (undo), qn_tried;                                                                         \
    } while (0)
#define QN_TRY(call) QN_TRY_OR(call, (void)0)

/* Refuses a caller's mistake. */
#define QN_REQUIRE(condition, ...)                                                                           \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return qn_fail(QUERN_INVALID, __VA_ARGS__);                                                      \
    } while (0)

/* Gives up unless the host's allocator gave the memory. */
#define QN_ALLOCATED(pointer)                                                                                \
    do {                                                                                                     \
        if (!(pointer))                                                                                      \
            return qn_fail_host_memory();                                                                    \
    } while (0)

/* A size for a message: qn_size(n).text is "1.5 GiB". */
struct qn_size_text {
    char text[24];
};
struct qn_size_text qn_size(uint64_t bytes);

#endif
