/* Asks the scheduler, the cgroups and the environment. */
#include "support/cores.h"

#include "support/bits.h"
#include "support/cgroup.h"
#include "support/threads.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* These are there only if the host program has OpenMP. */
__attribute__((weak, visibility("default"))) int omp_get_num_places(void);
__attribute__((weak, visibility("default"))) int omp_get_place_num_procs(int place);
__attribute__((weak, visibility("default"))) void omp_get_place_proc_ids(int place, int *ids);

/* With OMP_PROC_BIND, OpenMP's runtime binds the main thread to one core as it loads. */
static void add_openmp_places(cpu_set_t *cores) {
    if (!omp_get_num_places || !(secure_getenv("OMP_PROC_BIND") || secure_getenv("OMP_PLACES")))
        return;
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[CPU_SETSIZE];
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, ids);
        for (int k = 0; k < count; k++)
            CPU_SET((size_t)ids[k], cores);
    }
}

cpu_set_t qn_allowed_cores(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        add_openmp_places(&cores);
    else
        CPU_ZERO(&cores);
    return cores;
}

/* A group may run for `quota` microseconds in each `period`. Version 1 writes no quota as -1. */
static void apply_quota(const char *folder, int version, void *cores) {
    const uint64_t quota =
        qn_read_number(folder, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", "", 0, UINT64_MAX);
    if (quota == UINT64_MAX)
        return;
    const uint64_t period = version == 2 ? qn_read_number(folder, "cpu.max", "", 1, 0)
                                         : qn_read_number(folder, "cpu.cfs_period_us", "", 0, 0);
    if (period)
        *(double *)cores = fmin(*(double *)cores, (double)quota / (double)period);
}

double qn_cpu_quota(const char *root) {
    double cores = INFINITY;
    qn_visit_cgroups(root, "cpu", apply_quota, &cores);
    return cores;
}

unsigned qn_default_threads(void) {
    const char *variable = secure_getenv("OMP_NUM_THREADS");
    long threads = variable ? strtol(variable, NULL, 10) : 0;
    if (threads < 1) {
        const cpu_set_t cores = qn_allowed_cores();
        const long allowed = CPU_COUNT(&cores) ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
        threads = (long)fmax(1, fmin((double)allowed, ceil(qn_cpu_quota(""))));
    }
    return (unsigned)qn_min((uint64_t)threads, QN_MOST_THREADS);
}

/* Threads share the memory and wait for each other, and more of them than cores add nothing. */
double qn_cores_for(unsigned threads) {
    const double cores = qn_default_threads();
    return pow(threads ? fmin(threads, cores) : cores, 0.87);
}
