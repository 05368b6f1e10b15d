/* The child of a fork has its parent's drivers without their threads, so a call to one fails or hangs. */
#ifndef QN_BACKENDS_FORKED_H
#define QN_BACKENDS_FORKED_H

/* Replaces the entries of every back end but the CPU's with ones that call no driver: they give QUERN_DEVICE,
 * or leave what they would free. One loaded driver rules out all, as OpenCL's loader brings in those of CUDA
 * and ROCm. The process must have one thread, as a new child has. */
void qn_forsake_drivers(void);

#endif
