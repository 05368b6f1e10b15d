/* The HIP runtime, loaded at run time, and the cards that it finds. */
#ifndef QN_HIP_DRIVER_H
#define QN_HIP_DRIVER_H

#include "backends/backend.h"
#include "backends/hip/api.h"

/* Filled, once, by a qn_hip_count that succeeds. */
extern struct qn_hip_functions qn_hip;

/* The runtime's result as a status, with "could not `doing`" as its message. */
quern_status qn_hip_check(unsigned result, const char *doing);

quern_status qn_hip_count(unsigned *devices);
quern_status qn_hip_describe(unsigned index, struct qn_device_facts *facts);

#endif
