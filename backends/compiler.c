/* A compiler's complaint as a message, and the calls that NVRTC and hipRTC have in common. */
#include "backends/compiler.h"

#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NVRTC_ERROR_OUT_OF_MEMORY and so on, which hiprtc.h numbers alike. */
enum { RTC_OUT_OF_MEMORY = 1, RTC_INVALID_OPTION = 5, RTC_COMPILATION = 6 };

/* GCC puts an error in a macro at its definition, and then names the user's line in a note. */
static bool tells_an_error(const char *line, size_t length) {
    static const char *const signs[] = {"error", "in expansion of macro", "undefined reference", "fatal"};
    for (size_t k = 0; k < sizeof signs / sizeof *signs; k++)
        if (memmem(line, length, signs[k], strlen(signs[k])))
            return true;
    return false;
}

quern_status qn_fail_to_compile(const char *name, const char *log) {
    char errors[QN_MESSAGE_BYTES] = "";
    size_t end = 0;
    for (const char *line = log; *line && end < sizeof errors; line += strspn(line, "\n")) {
        const size_t length = strcspn(line, "\n");
        if (*line != ' ' && tells_an_error(line, length)) /* an indented line quotes the source */
            end += (size_t)snprintf(errors + end, sizeof errors - end, "\n%.*s", (int)length, line);
        line += length;
    }
    return qn_fail(QUERN_INVALID, "%s does not compile:%s%s", name, end ? "" : "\n", end ? errors : log);
}

static quern_status check(const struct qn_rtc *rtc, int result) {
    if (result == RTC_OUT_OF_MEMORY)
        return qn_fail_host_memory();
    return result ? qn_fail(QUERN_DEVICE, "the compiler failed: %s", rtc->describe(result)) : QUERN_OK;
}

static quern_status fail_with_log(const struct qn_rtc *rtc, void *program, int result, const char *name) {
    size_t bytes = 0;
    rtc->log_size(program, &bytes);
    char *log = calloc(bytes + 1, 1);
    QN_ALLOCATED(log);
    rtc->log(program, log);
    const bool is_the_texts = result == RTC_COMPILATION || result == RTC_INVALID_OPTION;
    const quern_status status = is_the_texts ? qn_fail_to_compile(name, log) : check(rtc, result);
    if (!is_the_texts)
        qn_set_error("%s\n%s", quern_error(), log);
    free(log);
    return status;
}

static quern_status compile(const struct qn_rtc *rtc, void *program, const char *const *options, size_t count,
                            struct qn_compilation *compilation) {
    const int result = rtc->compile(program, (int)count, options);
    if (result != 0)
        return fail_with_log(rtc, program, result, compilation->name);
    QN_TRY(check(rtc, rtc->code_size(program, &compilation->bytes)));
    QN_ALLOCATED(compilation->code = calloc(compilation->bytes + 1, 1));
    return check(rtc, rtc->code(program, compilation->code));
}

/* The program's name is never the user's: hipRTC makes a file of it. */
quern_status qn_rtc_compile(const struct qn_rtc *rtc, const char *const *options, size_t option_count,
                            struct qn_compilation *compilation) {
    const size_t count = option_count + compilation->flag_count;
    const char **all = (const char **)malloc(count * sizeof *all);
    QN_ALLOCATED(all);
    for (size_t k = 0; k < count; k++)
        all[k] = k < option_count ? options[k] : compilation->flags[k - option_count];
    void *program = NULL;
    quern_status status = check(rtc, rtc->create(&program, compilation->text, "module", 0, NULL, NULL));
    if (status == QUERN_OK) {
        status = compile(rtc, program, all, count, compilation);
        rtc->destroy(&program);
    }
    free((void *)all);
    return status;
}
