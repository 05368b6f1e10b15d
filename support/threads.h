/* A pool of threads for parallel loops on the host. A context has one, and one thread uses it at a time.
 *
 * The pool is ours rather than OpenMP's, whose runtime belongs to the host program too: it ends the process
 * when it cannot make a thread, hangs after a fork, and on a busy host spins at each loop's end until every
 * thread has had a turn. */
#ifndef QN_SUPPORT_THREADS_H
#define QN_SUPPORT_THREADS_H

#include "quern/device.h"

enum { QN_MOST_THREADS = 4096 };

struct qn_threads;

/* `count` includes the calling thread. The others start when a loop first needs them. */
quern_status qn_threads_create(unsigned count, struct qn_threads **threads);

/* Returns when the threads have ended. */
void qn_threads_destroy(struct qn_threads *threads);

/* Wherever a pool is taken, NULL is the calling thread alone. */
unsigned qn_threads_count(const struct qn_threads *threads);

/* Does steps `first` to `end` - 1 of a loop. Calls that run at once differ in `thread`, which is below the
 * pool's count. A body starts no loop of its own, and its error message would not reach the caller. */
typedef void qn_loop_body(void *user, uint64_t first, uint64_t end, unsigned thread);

/* Does steps 0 to `count` - 1, `grain` at a time, and returns when all are done. It cannot fail: the threads
 * that are there do the work of any that could not be made. */
void qn_parallel_for(struct qn_threads *threads, uint64_t count, uint64_t grain, qn_loop_body *body,
                     void *user);

#endif
