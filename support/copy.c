/* Copies and fills host memory on a pool's threads. */
#include "support/copy.h"

#include "support/bits.h"

#include <string.h>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

enum { COPY_GRAIN = 256 << 10, LEAST_SHARED_COPY = 4 * COPY_GRAIN, LINE = 64 };

struct move {
    char *to;
    const char *from; /* NULL for a fill */
    uint8_t value;
};

static void move_bytes(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    const struct move *move = user;
    if (move->from)
        memcpy(move->to + first, move->from + first, end - first);
    else
        memset(move->to + first, move->value, end - first);
}

static void move_all(struct qn_threads *threads, struct move move, uint64_t bytes) {
    qn_parallel_for(bytes < LEAST_SHARED_COPY ? NULL : threads, bytes, COPY_GRAIN, move_bytes, &move);
}

void qn_parallel_copy(struct qn_threads *threads, void *to, const void *from, uint64_t bytes) {
    move_all(threads, (struct move){.to = to, .from = from}, bytes);
}

void qn_parallel_fill(struct qn_threads *threads, void *to, uint8_t value, uint64_t bytes) {
    move_all(threads, (struct move){.to = to, .value = value}, bytes);
}

/* Other threads and devices see the bytes after end_streaming. */
static inline void stream_bytes(char *to, const char *from, uint64_t bytes) {
    uint64_t done = 0;
#if defined(__x86_64__)
    enum { AHEAD = 2048 }; /* the processor's own prefetching stops at each page's end */
    done = qn_min(-(uintptr_t)to % LINE, bytes);
    if (done)
        memcpy(to, from, done);
    for (; done + LINE <= bytes; done += LINE) {
        __builtin_prefetch(from + qn_min(done + AHEAD, bytes), 0, 1);
        for (uint64_t at = 0; at < LINE; at += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + done + at),
                             _mm_loadu_si128((const __m128i *)(from + done + at)));
    }
#endif
    if (done < bytes)
        memcpy(to + done, from + done, bytes - done);
}

static void end_streaming(void) {
#if defined(__x86_64__)
    _mm_sfence();
#endif
}

void qn_copy_uncached(void *to, const void *from, uint64_t bytes) {
    stream_bytes(to, from, bytes);
    end_streaming();
}

struct gathering {
    char *to;
    struct qn_parts from;
    uint64_t at;
};

static void gather_uncached(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    enum { PARTS_AHEAD = 16, BYTES_AHEAD = 3 * LINE }; /* the processor cannot foresee where a part starts */
    const struct gathering g = *(const struct gathering *)user;
    const uint64_t each = g.from.bytes_each, last = (g.at + end - 1) / each;
    for (uint64_t part = (g.at + first) / each, within = (g.at + first) % each; first < end; part++) {
        for (uint64_t at = 0; at < BYTES_AHEAD; at += LINE)
            __builtin_prefetch(
                (const char *)g.from.starts[qn_min(part + PARTS_AHEAD, last)] + qn_min(at, each - 1), 0, 1);
        const uint64_t bytes = qn_min(each - within, end - first);
        stream_bytes(g.to + first, (const char *)g.from.starts[part] + within, bytes);
        first += bytes;
        within = 0;
    }
    end_streaming();
}

void qn_parallel_gather_uncached(struct qn_threads *threads, void *to, struct qn_parts from, uint64_t at,
                                 uint64_t bytes) {
    qn_parallel_for(threads, bytes, COPY_GRAIN / 4, gather_uncached, &(struct gathering){to, from, at});
}

void qn_parallel_copy_uncached(struct qn_threads *threads, void *to, const void *from, uint64_t bytes) {
    qn_parallel_gather_uncached(threads, to, (struct qn_parts){&from, bytes}, 0, bytes);
}
