/* Loads libcuda once, and puts its errors into words. */
#include "backends/cuda/driver.h"

#include "backends/driver.h"
#include "support/bits.h"
#include "support/error.h"

#include <pthread.h>
#include <stdio.h>

struct qn_cuda_driver qn_cuda;
static char why_not[QN_MESSAGE_BYTES];

static quern_status start(void) {
#define SYMBOL(name, suffix, parameters) {#name suffix, offsetof(struct qn_cuda_driver, name)},
    static const struct qn_symbol symbols[] = {QN_CUDA_FUNCTIONS(SYMBOL)};
    static const char *const libraries[] = {"libcuda.so.1", NULL};
    QN_TRY(qn_driver_load(libraries, symbols, QN_COUNT(symbols), &qn_cuda));
    const int result = qn_cuda.cuInit(0);
    if (result == CU_ERROR_NO_DEVICE)
        return qn_fail(QUERN_DEVICE, "the driver finds no card");
    QN_TRY(qn_cuda_check(result, "start the driver"));
    int version = 0;
    QN_TRY(qn_cuda_check(qn_cuda.cuDriverGetVersion(&version), "read the driver's version"));
    if (version / 1000 < QN_CUDA_TOOLKIT_MAJOR)
        return qn_fail(
            QUERN_DEVICE,
            "the driver is for CUDA %d and this build for CUDA %d; update the driver, or build with "
            "an older nvcc",
            version / 1000, QN_CUDA_TOOLKIT_MAJOR);
    return QUERN_OK;
}

static void start_once(void) {
    if (start() != QUERN_OK)
        snprintf(why_not, sizeof why_not, "%s", quern_error());
}

quern_status qn_cuda_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    return why_not[0] ? qn_fail(QUERN_DEVICE, "%s", why_not) : QUERN_OK;
}

quern_status qn_cuda_check(int result, const char *doing) {
    if (result == CU_SUCCESS)
        return QUERN_OK;
    const char *text = NULL;
    qn_cuda.cuGetErrorString(result, &text);
    return qn_fail(result == CU_ERROR_OUT_OF_MEMORY ? QUERN_NO_MEMORY : QUERN_DEVICE,
                   "CUDA could not %s: %s (error %d)", doing, text ? text : "no description", result);
}
