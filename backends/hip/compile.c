/* Compiles with hipRTC, which is loaded when it is first needed. */
#include "backends/compiler.h"
#include "support/bits.h"
#include "support/error.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static struct qn_rtc hiprtc;
static char why_not[QN_MESSAGE_BYTES];

static void load(void) {
    static const struct qn_symbol symbols[] = {QN_RTC_SYMBOLS("hiprtc", "Code")};
    static const char *const usual[] = {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5",
                                        "/opt/rocm/lib/libhiprtc.so", NULL};
    const char *const named[] = {secure_getenv("QUERN_HIPRTC"), NULL};
    if (qn_driver_load(named[0] && *named[0] ? named : usual, symbols, QN_COUNT(symbols), &hiprtc) !=
        QUERN_OK)
        snprintf(why_not, sizeof why_not, "%s", quern_error());
}

quern_status qn_hip_compile(struct qn_compilation *compilation) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (why_not[0])
        return qn_fail(QUERN_DEVICE,
                       "compiling %s needs hipRTC; install it from ROCm, or set QUERN_HIPRTC to the path of "
                       "libhiprtc: %s",
                       compilation->name, why_not);
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--offload-arch=%s", compilation->architecture);
    const char *const options[] = {architecture, "-std=c++17", "-O3"};
    return qn_rtc_compile(&hiprtc, options, QN_COUNT(options), compilation);
}
