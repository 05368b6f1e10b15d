/* Compiles with NVRTC, which is loaded when it is first needed. */
#include "backends/compiler.h"
#include "support/bits.h"
#include "support/error.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ARCHITECTURES = 256 };

static struct nvrtc {
    struct qn_rtc rtc; /* first, as QN_RTC_SYMBOLS gives offsets into it */
    int (*ptx_size)(void *program, size_t *bytes);
    int (*ptx)(void *program, char *ptx);
    int (*architecture_count)(int *count);
    int (*architectures)(int *ascending);
} nvrtc;
static char why_not[QN_MESSAGE_BYTES];

/* The driver is at least as new as the build's toolkit, so code from that major version is sure to load. */
static void load(void) {
    static const struct qn_symbol symbols[] = {
        QN_RTC_SYMBOLS("nvrtc", "CUBIN"),
        {"nvrtcGetPTXSize", offsetof(struct nvrtc, ptx_size)},
        {"nvrtcGetPTX", offsetof(struct nvrtc, ptx)},
        {"nvrtcGetNumSupportedArchs", offsetof(struct nvrtc, architecture_count)},
        {"nvrtcGetSupportedArchs", offsetof(struct nvrtc, architectures)}};
    const char *const named[] = {secure_getenv("QUERN_NVRTC"), NULL};
    const char *const usual[] = {QN_CUDA_TOOLKIT < 13000 ? "libnvrtc.so.12" : "libnvrtc.so.13",
                                 "libnvrtc.so.12", "libnvrtc.so.13", "/usr/local/cuda/lib64/libnvrtc.so",
                                 NULL};
    if (qn_driver_load(named[0] && *named[0] ? named : usual, symbols, QN_COUNT(symbols), &nvrtc) != QUERN_OK)
        snprintf(why_not, sizeof why_not, "%s", quern_error());
}

/* The newest that NVRTC knows, up to the card's. */
static int architecture_for(int card) {
    int count = 0, known[MOST_ARCHITECTURES], best = card;
    if (nvrtc.architecture_count(&count) == 0 && count <= MOST_ARCHITECTURES &&
        nvrtc.architectures(known) == 0)
        for (int k = 0; k < count && known[k] <= card; k++)
            best = known[k];
    return best;
}

quern_status qn_cuda_compile(struct qn_compilation *compilation) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (why_not[0])
        return qn_fail(
            QUERN_DEVICE,
            "compiling %s needs NVRTC; install the CUDA Toolkit, or set QUERN_NVRTC to the path of "
            "libnvrtc: %s",
            compilation->name, why_not);
    const int card = (int)strtol(compilation->architecture + sizeof "sm", NULL, 10),
              known = architecture_for(card);
    struct qn_rtc rtc = nvrtc.rtc;
    if (known != card) { /* the driver finishes the job */
        rtc.code_size = nvrtc.ptx_size;
        rtc.code = nvrtc.ptx;
    }
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d", known == card ? "sm" : "compute",
             known);
    const char *const options[] = {architecture, "--std=c++17"};
    return qn_rtc_compile(&rtc, options, QN_COUNT(options), compilation);
}
