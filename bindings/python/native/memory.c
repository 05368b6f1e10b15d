/* Refuses results that would not fit the host's memory. */
#include "bindings/python/native/native.h"

#include "quern/team.h"

#include <inttypes.h>
#include <stdio.h>

enum { UNCHECKED_BYTES = 16 << 20 }; /* below this, asking would cost more than allocating */

quern_status qn_admit_result(uint64_t bytes) {
    if (bytes < UNCHECKED_BYTES)
        return QUERN_OK;
    quern_context *host = NULL;
    quern_memory_stats memory = {0};
    quern_status status = quern_context_create(&(quern_options){.device = "cpu", .threads = 1}, &host);
    if (status == QUERN_OK)
        status = quern_context_memory(host, &memory);
    quern_context_destroy(host);
    if (status != QUERN_OK || bytes <= memory.available)
        return status;
    char message[128];
    snprintf(message, sizeof message,
             "the result needs %" PRIu64 " MiB of host memory, and %" PRIu64 " are available", bytes >> 20,
             memory.available >> 20);
    return quern_team_fail(QUERN_NO_MEMORY, message);
}

FUNCTION(admit_result) {
    uint64_t bytes = 0;
    if (!PyArg_ParseTuple(args, "O&", qn_to_u64, &bytes))
        return NULL;
    CALL(ok, NULL, qn_admit_result(bytes));
    return qn_none_if(ok);
}

PyMethodDef qn_memory_functions[] = {LISTED(admit_result), {0}};
