/* cmocka, and assertions on statuses that show the library's message when they fail. */
#ifndef QN_TESTS_TESTING_H
#define QN_TESTS_TESTING_H

#include "quern/device.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define assert_ok(call) expect_status(call, QUERN_OK, "", #call, __FILE__, __LINE__)

/* The call gives this status, with a message that has these words. */
#define assert_refused(call, status, words) expect_status(call, status, words, #call, __FILE__, __LINE__)

static inline void expect_status(quern_status got, quern_status wanted, const char *words, const char *call,
                                 const char *file, int line) {
    if (got == wanted && strstr(quern_error(), words))
        return;
    print_error("%s gave status %d, not %d; the latest message is: %s\n", call, got, wanted, quern_error());
    _fail(file, line);
    __builtin_unreachable();
}

static inline quern_context *context_with(quern_options options) {
    quern_context *context = NULL;
    assert_ok(quern_context_create(&options, &context));
    return context;
}

/* cmocka's set-up and tear-down for a context with guard words, which the second checks. */
static inline int open_guarded_context(void **state) {
    *state = context_with((quern_options){.guard_buffers = true});
    return 0;
}

static inline int close_guarded_context(void **state) {
    const quern_status status = quern_context_check_guards(*state);
    quern_context_destroy(*state);
    /* cmocka reports a failed tear-down, but still exits with 0. */
    if (status != QUERN_OK) {
        print_error("%s\n", quern_error());
        exit(EXIT_FAILURE); // NOLINT(concurrency-mt-unsafe): the tests are over
    }
    return 0;
}

#endif
