/* What an estimate of a job's time may know of the host, before any device is opened. */
#ifndef QN_RUNTIME_ESTIMATE_H
#define QN_RUNTIME_ESTIMATE_H

/* As qn_cores_for, for work on the curves' fields, where a core with AVX-512 IFMA counts for more. */
double qn_curve_cores_for(unsigned threads);

#endif
