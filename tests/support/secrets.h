/* Checks that a prover has left no secret behind. */
#ifndef QN_TESTS_SECRETS_H
#define QN_TESTS_SECRETS_H

#include "quern/device.h"

/* The context has pooled memory, and that and the CPU's shared memory are all zeros. */
void assert_wiped(quern_context *context);

#endif
