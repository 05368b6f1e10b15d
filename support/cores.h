/* How many of the host's cores this process may keep busy. */
#ifndef QN_SUPPORT_CORES_H
#define QN_SUPPORT_CORES_H

#include <sched.h>

/* The cores that the calling thread's affinity, and so its cpuset, allows; none if the host has too many for
 * a cpu_set_t. Where the host program's OpenMP has bound the thread to one of its places, all those places.
 */
cpu_set_t qn_allowed_cores(void);

/* The CPU time that our cgroups allow, in cores; INFINITY if they set no quota. `root` is "" outside the
 * tests. */
double qn_cpu_quota(const char *root);

/* The threads of a context that names no number: the variable OMP_NUM_THREADS, or else one for each allowed
 * core, within the quota. */
unsigned qn_default_threads(void);

/* For estimates: how many times as fast as one core `threads` are; 0 is the default number. */
double qn_cores_for(unsigned threads);

#endif
