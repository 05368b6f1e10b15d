/* A loop is cut into runs of steps, which the caller and the workers claim one by one. The caller waits only
 * for runs that were claimed, never for a worker to turn up, so a worker that is asleep or has lost its core
 * delays nobody.
 *
 * A waiting thread spins for a few milliseconds, yielding its core every few microseconds, and then sleeps on
 * a futex. If a yield takes long, other programs want the cores, and for two seconds the pool sleeps
 * without yielding: Linux runs a thread that wakes at once, but puts one that yields at the back of the
 * queue. Finding that out again costs each thread a time slice. */
#include "support/threads.h"

#include "support/bits.h"
#include "support/clock.h"
#include "support/cores.h"
#include "support/error.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 4 << 20, CACHE_LINE = 128 };

static const double spin_seconds = 5e-6, yield_seconds = 5e-3, slow_yield_seconds = 5e-4, crowded_seconds = 2;

/* Something that threads wait for. `rings` is the futex. */
struct bell {
    _Alignas(CACHE_LINE) atomic_uint rings;
    atomic_uint sleepers;
};

struct worker {
    struct qn_threads *pool;
    pthread_t thread;
};

struct loop {
    qn_loop_body *body;
    void *user;
    uint64_t count, grain;
    int64_t runs;
};

struct qn_threads { // NOLINT(clang-analyzer-optin.performance.Padding): busy words have their own cache lines
    unsigned count, started, startable; /* threads; workers that run; workers worth trying for */
    pid_t process;                      /* in which they were started */
    struct loop loop;                   /* a worker reads it only while it holds a claim */
    atomic_bool closing;
    _Atomic double crowded_until;
    _Alignas(CACHE_LINE) _Atomic int64_t unclaimed; /* runs; claims that come too late take it below zero */
    _Alignas(CACHE_LINE) _Atomic int64_t unfinished;
    struct bell loop_begun, loop_finished;
    struct worker workers[];
};

static void ring(struct bell *bell, unsigned wanted) {
    atomic_fetch_add(&bell->rings, 1);
    if (atomic_load(&bell->sleepers))
        syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, wanted, NULL, NULL, 0);
}

/* Leaves the core's other hardware thread its share. */
static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static long preemptions(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

/* A virtual machine's host makes yields slow too, though no other thread has had the core. */
static void yield(struct qn_threads *pool, double start) {
    const long before = preemptions();
    sched_yield();
    const double end = qn_seconds();
    if (end - start > slow_yield_seconds && preemptions() != before)
        atomic_store(&pool->crowded_until, end + crowded_seconds);
}

/* Returns once the bell has rung since it stood at `rings`. */
static void await(struct qn_threads *pool, struct bell *bell, unsigned rings) {
    const double start = qn_seconds();
    double yielded = start;
    while (atomic_load(&bell->rings) == rings) {
        const double now = qn_seconds();
        if (now < yielded + spin_seconds) {
            relax();
            continue;
        }
        if (now < start + yield_seconds && now > atomic_load(&pool->crowded_until)) {
            yield(pool, now);
            yielded = qn_seconds();
            continue;
        }
        atomic_fetch_add(&bell->sleepers, 1);
        while (atomic_load(&bell->rings) == rings)
            syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, rings, NULL, NULL, 0);
        atomic_fetch_sub(&bell->sleepers, 1);
    }
}

/* Claims and does runs until there are none. Returns whether this thread was the last to finish. */
static bool do_runs(struct qn_threads *pool, unsigned thread) {
    int64_t done = 0;
    for (int64_t left; (left = atomic_fetch_sub(&pool->unclaimed, 1)) > 0; done++) {
        const struct loop *loop = &pool->loop;
        const uint64_t first = (uint64_t)(loop->runs - left) * loop->grain;
        loop->body(loop->user, first, first + qn_min(loop->grain, loop->count - first), thread);
    }
    return done && atomic_fetch_sub(&pool->unfinished, done) == done;
}

static void *work(void *argument) {
    const struct worker *worker = argument;
    struct qn_threads *pool = worker->pool;
    for (;;) {
        const unsigned rings = atomic_load(&pool->loop_begun.rings);
        if (atomic_load(&pool->closing))
            return NULL;
        if (do_runs(pool, 1 + (unsigned)(worker - pool->workers)))
            ring(&pool->loop_finished, 1);
        await(pool, &pool->loop_begun, rings);
    }
}

/* The child of a fork has the pool, but none of its workers. */
static void forget_workers_after_fork(struct qn_threads *pool) {
    const pid_t process = getpid();
    if (pool->process == process)
        return;
    pool->process = process;
    pool->started = 0;
    pool->startable = pool->count - 1;
    atomic_store(&pool->loop_begun.sleepers, 0);
}

/* Workers take none of the host program's signals, other than those that their own instructions raise. */
static void start_workers(struct qn_threads *pool, unsigned wanted) {
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    pthread_attr_t attributes;
    if (pool->started >= qn_min(wanted, pool->startable) || pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t blocked, callers;
    sigfillset(&blocked);
    for (size_t i = 0; i < QN_COUNT(synchronous); i++)
        sigdelset(&blocked, synchronous[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    const cpu_set_t cores = qn_allowed_cores();
    while (pool->started < qn_min(wanted, pool->startable)) {
        struct worker *worker = &pool->workers[pool->started];
        worker->pool = pool;
        if (pthread_create(&worker->thread, &attributes, work, worker) != 0) {
            pool->startable = pool->started;
            break;
        }
        pthread_setaffinity_np(worker->thread, sizeof cores, &cores); /* or else it has the caller's */
        pool->started++;
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
}

quern_status qn_threads_create(unsigned count, struct qn_threads **threads) {
    const size_t bytes = sizeof **threads + (count - 1) * sizeof(struct worker);
    *threads = aligned_alloc(CACHE_LINE, qn_divide_up(bytes, CACHE_LINE) * CACHE_LINE);
    QN_ALLOCATED(*threads);
    memset(*threads, 0, bytes);
    (*threads)->count = count;
    return QUERN_OK;
}

void qn_threads_destroy(struct qn_threads *threads) {
    if (!threads)
        return;
    forget_workers_after_fork(threads);
    atomic_store(&threads->closing, true);
    ring(&threads->loop_begun, threads->started);
    for (unsigned k = 0; k < threads->started; k++)
        pthread_join(threads->workers[k].thread, NULL);
    free(threads);
}

unsigned qn_threads_count(const struct qn_threads *threads) {
    return threads ? threads->count : 1;
}

void qn_parallel_for(struct qn_threads *threads, uint64_t count, uint64_t grain, qn_loop_body *body,
                     void *user) {
    if (qn_threads_count(threads) == 1 || count <= grain) {
        for (uint64_t first = 0; first < count; first += grain)
            body(user, first, qn_min(first + grain, count), 0);
        return;
    }
    const int64_t runs = (int64_t)qn_divide_up(count, grain);
    const unsigned helpers = (unsigned)qn_min((uint64_t)runs, threads->count) - 1,
                   finishes = atomic_load(&threads->loop_finished.rings);
    forget_workers_after_fork(threads);
    threads->loop = (struct loop){body, user, count, grain, runs};
    atomic_store(&threads->unfinished, runs);
    atomic_store(&threads->unclaimed, runs);
    ring(&threads->loop_begun, helpers);
    start_workers(threads, helpers);
    if (!do_runs(threads, 0))
        await(threads, &threads->loop_finished, finishes);
}
