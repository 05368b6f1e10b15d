/* What the cases of BN254 and of the provers share. */
#ifndef CLI_CASES_BN254_H
#define CLI_CASES_BN254_H

#include "cli/operation.h"
#include "quern/bn254.h"

quern_fr draw_fr(struct qn_random *random);

/* --log-size, or else the size for this kind of device. */
unsigned bench_log_size(const struct bench *bench, unsigned on_gpu, unsigned on_cpu);

#endif
