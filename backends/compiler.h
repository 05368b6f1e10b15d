/* Compiling at run time: the vtable's `compile`, and what the back ends' compilers share. */
#ifndef QN_BACKENDS_COMPILER_H
#define QN_BACKENDS_COMPILER_H

#include "backends/driver.h"

struct qn_compilation {
    const char *name;
    const char *text;         /* starts with the back end's language, and includes none of our headers */
    const char *architecture; /* from the device's facts */
    const char *const *flags; /* that the module declares */
    size_t flag_count;
    char *code; /* the result, for `load`, with a zero byte after it; the caller frees it, whatever happens */
    size_t bytes;
};

/* QUERN_INVALID if the text is at fault, and QUERN_DEVICE if the compiler is missing or fails. */
quern_status qn_cuda_compile(struct qn_compilation *compilation);
quern_status qn_hip_compile(struct qn_compilation *compilation);
quern_status qn_cpu_compile(struct qn_compilation *compilation);

/* QUERN_INVALID, with the errors that are in a compiler's log. */
quern_status qn_fail_to_compile(const char *name, const char *log);

/* NVRTC and hipRTC have one interface, under two prefixes. */
struct qn_rtc {
    int (*create)(void **program, const char *text, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int option_count, const char *const *options);
    int (*log_size)(void *program, size_t *bytes);
    int (*log)(void *program, char *log);
    int (*code_size)(void *program, size_t *bytes);
    int (*code)(void *program, char *code);
    int (*destroy)(void **program);
    const char *(*describe)(int result);
};

/* For qn_driver_load. CODE is the word in the names of the calls that give the result. */
#define QN_RTC_SYMBOL(name, member) {name, offsetof(struct qn_rtc, member)}
#define QN_RTC_SYMBOLS(prefix, CODE)                                                                         \
    QN_RTC_SYMBOL(prefix "CreateProgram", create), QN_RTC_SYMBOL(prefix "CompileProgram", compile),          \
        QN_RTC_SYMBOL(prefix "GetProgramLogSize", log_size), QN_RTC_SYMBOL(prefix "GetProgramLog", log),     \
        QN_RTC_SYMBOL(prefix "Get" CODE "Size", code_size), QN_RTC_SYMBOL(prefix "Get" CODE, code),          \
        QN_RTC_SYMBOL(prefix "DestroyProgram", destroy), QN_RTC_SYMBOL(prefix "GetErrorString", describe)

/* Compiles with these options, and then the module's flags. */
quern_status qn_rtc_compile(const struct qn_rtc *rtc, const char *const *options, size_t option_count,
                            struct qn_compilation *compilation);

#endif
