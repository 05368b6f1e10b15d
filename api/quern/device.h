/* The device layer: errors, devices, contexts, buffers, streams and events.
 *
 * A context and everything made from it belong to one thread at a time. Separate contexts may be used from
 * separate threads, on the same device too. Destroy what was made from a context before the context.
 * Every destroy function accepts NULL. Any other NULL that a call cannot use gives QUERN_INVALID or, where
 * there is no status, NULL, 0 or false. The library never prints, exits or aborts. */
#ifndef QUERN_DEVICE_H
#define QUERN_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define QUERN_API __attribute__((visibility("default")))

/* "MAJOR.MINOR.PATCH" of the library in use. */
QUERN_API const char *quern_version(void);

typedef enum {
    QUERN_OK = 0,
    QUERN_INVALID,   /* a bad argument or bad input; nothing was changed */
    QUERN_DEVICE,    /* the device is missing, lacks a feature or failed */
    QUERN_NO_MEMORY, /* the device, the host or the budget has too little memory */
    QUERN_CANCELLED, /* the progress callback returned false */
    QUERN_MISMATCH,  /* a known-answer test, a cross-check or a guard word found a wrong result */
    QUERN_REJECTED,  /* the answer is no: a proof is not valid */
} quern_status;

/* The cause and remedy of the calling thread's latest failed call. Valid until that thread's next call. */
QUERN_API const char *quern_error(void);

/* Devices */

typedef struct {
    char id[32];     /* "cpu", "cuda:0", "hip:0", "opencl:1": what quern_options.device takes */
    char name[128];  /* the vendor's name for it */
    char detail[96]; /* instruction set or architecture, and driver version */
    bool is_gpu;
    bool has_doubles;
    unsigned compute_units; /* multiprocessors, or CPU threads */
    uint64_t memory;        /* bytes; for the CPU, after cgroup limits */
    uint64_t largest_buffer;
} quern_device_info;

/* The back ends' names in the order that "auto" tries them; NULL past the last. */
QUERN_API const char *quern_backend_name(unsigned index);

/* Describes the first `capacity` devices of a back end and counts them all. A back end that is not built in,
 * has no driver or finds no usable device gives QUERN_DEVICE, and quern_error() says which. */
QUERN_API quern_status quern_devices(const char *backend, quern_device_info *devices, size_t capacity,
                                     size_t *count);

/* Which hardware a device is, and what it allows a kernel. */
typedef struct {
    /* As in "1b9e6a2c-0f3d-4e5a-8b7c-9d0e1f2a3b4c" and "0000:3b:00.0"; empty where the driver has none.
     * Unlike an id, they do not change with the process or with which cards are visible. */
    char uuid[40], pci_address[16];
    char vendor[48]; /* as OpenCL's driver or the processor gives it; "NVIDIA" and "AMD" for their own */
    char architecture[32];  /* "sm_90", "gfx942", or the CPU's build, such as "avx2"; empty on OpenCL */
    unsigned wave_width;    /* items that run in step: 1 on a CPU, and 0 where the driver does not tell */
    unsigned largest_group; /* the most items in one group of a launch */
    uint32_t shared_bytes;  /* the most shared memory of one group */
} quern_device_details;

/* Rough seconds that a job takes on this host's CPU, and on a GPU that has been started. Workloads give
 * these, for `threads` as in quern_options. Add up those of the jobs that one context will run. */
typedef struct {
    double cpu_seconds, gpu_seconds;
} quern_estimate;

/* The name to put in quern_options.device for a job. Where `device` means "auto", that is "cpu" if the CPU
 * would finish first, counting the time to start a GPU unless `gpu_is_started`. In every other case it is
 * `device` itself. This loads no driver. */
QUERN_API const char *quern_device_for(const char *device, quern_estimate job, bool gpu_is_started);

/* `device` is as in quern_options.device, such as a quern_device_info's id. This does not open it. */
QUERN_API quern_status quern_device_describe(const char *device, quern_device_details *details);

/* Deletes the compiled programs and tuned launch shapes that are cached under the user's cache folder. */
QUERN_API quern_status quern_clear_cache(void);

/* Contexts */

typedef struct quern_context quern_context;

/* What a job does when the device's memory, or the budget, is too small for it. */
typedef enum {
    QUERN_FALLBACK, /* park idle buffers on the host, then tile the job, then use the CPU; same result */
    QUERN_WAIT,     /* retry, with backoff, for up to wait_seconds */
    QUERN_FAIL,     /* QUERN_NO_MEMORY at once */
} quern_pressure;

typedef enum { QUERN_LOG_WARNING, QUERN_LOG_INFO } quern_log_level;

/* Zero is the default of every field. Callbacks run on the calling thread and must not use the context. */
typedef struct {
    /* "auto", "cpu", "cuda[:N]", "hip[:N]" or "opencl[:N]". NULL: the variable QUERN_DEVICE, else "auto",
     * which is the first GPU or else the CPU; for a small job see quern_device_for. "cpu:baseline",
     * "cpu:avx2" and "cpu:avx512" name one build. */
    const char *device;
    uint64_t memory_limit; /* the most device memory that the context may hold; 0: all of it */
    quern_pressure on_pressure;
    double wait_seconds; /* for QUERN_WAIT; 0: 30 seconds */
    /* The most that work on the host, the caller's among them. 0: the variable OMP_NUM_THREADS, else one for
     * each core that the affinity mask and the cgroups' CPU quota allow. */
    unsigned threads;
    /* A second device that repeats each operation. A difference gives QUERN_MISMATCH. */
    const char *cross_check;
    /* Fills fresh buffers with junk and puts guard words around them: see quern_context_check_guards. */
    bool guard_buffers;
    void (*log)(void *user, quern_log_level level, const char *message);
    /* Called during long work, with `done` from 0 to 1. Return false to cancel. */
    bool (*progress)(void *user, const char *stage, double done);
    void *user;
} quern_options;

/* `options` may be NULL. A named device that is absent is an error, never a run on another. */
QUERN_API quern_status quern_context_create(const quern_options *options, quern_context **context);
QUERN_API void quern_context_destroy(quern_context *context);

QUERN_API const quern_device_info *quern_context_device(const quern_context *context);
QUERN_API const quern_device_details *quern_context_details(const quern_context *context);

/* Why work last left the context's device, and where it went; NULL if none has. */
QUERN_API const char *quern_context_fallback(const quern_context *context);

/* How often the CPU has taken over from the context's device, its cross-check's or another rank's. Data that
 * only waits in host memory, or streams from there, does not count. */
QUERN_API uint64_t quern_context_cpu_runs(const quern_context *context);

/* Waits for all that was started on the context's working stream. */
QUERN_API quern_status quern_context_wait(quern_context *context);

/* With guard_buffers: QUERN_MISMATCH if anything wrote just outside a buffer, living or destroyed. */
QUERN_API quern_status quern_context_check_guards(quern_context *context);

/* Hears of each operation on a context: a call that computes or moves data. Its name is the function's, as in
 * "quern_msm", or a user's kernel's, and lasts until `end` returns. Operations nest. Both callbacks are
 * optional, run on the calling thread, and must not use the context. */
typedef struct {
    bool (*begin)(void *user, const char *name); /* false: this one is not timed, and gets no `end` */
    void (*end)(void *user, const char *name, double seconds);
    /* Waits for the working stream around each timed operation, so that its time is that of its work on the
     * device. Otherwise it is the time until the call returned. */
    bool waits;
    void *user;
} quern_observer;

/* The observer is copied, and replaces any earlier one. NULL: none. */
QUERN_API quern_status quern_context_observe(quern_context *context, const quern_observer *observer);

#define QUERN_TUNED_VALUES 4

/* A launch shape that was measured to be the best on a context's device. Its strings outlive the context. */
typedef struct {
    const char *name;                            /* of the work: "uhash" */
    const char *value_names[QUERN_TUNED_VALUES]; /* NULL past the last */
    uint32_t values[QUERN_TUNED_VALUES];
    double per_second; /* as measured, in the work's own unit */
    bool cached;       /* it was measured in an earlier run, and read from the user's cache folder */
} quern_tuning;

/* The tunings that the context's work has needed so far; NULL past the last. */
QUERN_API const quern_tuning *quern_context_tuning(const quern_context *context, unsigned index);

/* Bytes. */
typedef struct {
    uint64_t limit;     /* the budget */
    uint64_t in_use;    /* held by buffers and jobs */
    uint64_t pooled;    /* released, and kept for reuse */
    uint64_t peak;      /* the largest in_use so far */
    uint64_t available; /* what could be allocated now, given the budget and other users of the device */
    uint64_t parked;    /* waiting in host memory because the device had no room */
} quern_memory_stats;

QUERN_API quern_status quern_context_memory(quern_context *context, quern_memory_stats *stats);

/* Gives pooled memory and cached tables back to the device, and starts the peak again from in_use. */
QUERN_API void quern_context_trim(quern_context *context);

/* Streams and events. Work on one stream runs in order; events order work between streams.
 * Wherever a stream is taken, NULL is the context's working stream, on which workloads run. */

typedef struct quern_stream quern_stream;
typedef struct quern_event quern_event;

QUERN_API quern_status quern_stream_create(quern_context *context, quern_stream **stream);
/* Borrows the caller's cudaStream_t or hipStream_t. CUDA contexts use the device's primary context. */
QUERN_API quern_status quern_stream_wrap(quern_context *context, void *native, quern_stream **stream);
/* Waits for the stream first. If it is the working stream, the context returns to its own. */
QUERN_API void quern_stream_destroy(quern_stream *stream);
QUERN_API quern_status quern_stream_wait(quern_stream *stream);

/* Waits for the working stream, then makes `stream` the working stream; NULL restores the context's own. */
QUERN_API quern_status quern_context_use_stream(quern_context *context, quern_stream *stream);
/* The same without waiting: the device starts later work on `stream` after what is now on the working stream.
 * The stream that is left must outlast that work. */
QUERN_API quern_status quern_context_switch_stream(quern_context *context, quern_stream *stream);

/* A stream's cudaStream_t, hipStream_t or in-order cl_command_queue, on which the caller may put its own
 * work. On the CPU it is NULL. It stays the stream's own. */
QUERN_API quern_status quern_stream_native(quern_context *context, quern_stream *stream, void **native);

/* The cl_platform_id, cl_device_id and cl_context of an OpenCL context, which stay its own. */
typedef struct {
    void *platform, *device, *context;
} quern_opencl_handles;

QUERN_API quern_status quern_context_opencl(quern_context *context, quern_opencl_handles *handles);

QUERN_API quern_status quern_event_create(quern_context *context, quern_event **event);
/* Waits for its callbacks first. */
QUERN_API void quern_event_destroy(quern_event *event);
/* The event happens when the work now on `stream` is done. */
QUERN_API quern_status quern_event_record(quern_event *event, quern_stream *stream);
/* Later work on `stream` starts after the event. The caller does not block. */
QUERN_API quern_status quern_event_precede(quern_event *event, quern_stream *stream);
QUERN_API quern_status quern_event_wait(quern_event *event);
/* Never blocks. An event that was never recorded has happened. */
QUERN_API quern_status quern_event_poll(quern_event *event, bool *happened);
/* Has `callback` called once, when the event as now recorded has happened, with QUERN_OK, or with
 * QUERN_DEVICE if the work before it failed. If this call fails, it is never called. It runs on a thread of
 * the driver's, or on this one before the call returns. It must be brief, and call neither quern nor the
 * driver. */
typedef void quern_event_callback(void *user, quern_status status);
QUERN_API quern_status quern_event_notify(quern_event *event, quern_event_callback *callback, void *user);
/* Waits for two recorded events, and gives the device's time between them. */
QUERN_API quern_status quern_event_elapsed(quern_event *start, quern_event *end, double *seconds);

/* Buffers: bytes on the device, with the same layout on every back end. */

typedef struct quern_buffer quern_buffer;

/* The contents are undefined. Under QUERN_FALLBACK a buffer that does not fit, or that is idle when a job
 * needs its room, is parked in host memory until it is needed; every function here still works on it. */
QUERN_API quern_status quern_buffer_create(quern_context *context, uint64_t bytes, quern_buffer **buffer);
/* Borrows the caller's memory, aligned to 16 bytes: a CUDA or HIP device pointer, or for the CPU a host
 * pointer. It does not count against the budget. */
QUERN_API quern_status quern_buffer_wrap(quern_context *context, void *pointer, uint64_t bytes,
                                         quern_buffer **buffer);
/* Work on other streams than the working stream must have finished with the buffer. */
QUERN_API void quern_buffer_destroy(quern_buffer *buffer);
QUERN_API uint64_t quern_buffer_bytes(const quern_buffer *buffer);
/* The device pointer, for the caller's own kernels; not on OpenCL. The buffer is never parked afterwards. */
QUERN_API quern_status quern_buffer_pointer(quern_buffer *buffer, void **pointer);
/* The same for OpenCL: the buffer's bytes start `offset` bytes into the cl_mem `memory`. */
QUERN_API quern_status quern_buffer_opencl(quern_buffer *buffer, void **memory, uint64_t *offset);

/* With a NULL stream these two return when the bytes have arrived. With a stream they may return at once,
 * and `data` must stay valid until the stream has been waited for; use pinned memory to overlap them. */
QUERN_API quern_status quern_buffer_write(quern_buffer *buffer, uint64_t offset, const void *data,
                                          uint64_t bytes, quern_stream *stream);
QUERN_API quern_status quern_buffer_read(quern_buffer *buffer, uint64_t offset, void *data, uint64_t bytes,
                                         quern_stream *stream);
/* Writes `count` arrays of one size end to end, such as a trace's columns, and returns when they have
 * arrived. However short they are, they cross in large pieces, which all the context's threads fill. */
QUERN_API quern_status quern_buffer_write_parts(quern_buffer *buffer, uint64_t offset,
                                                const void *const *parts, size_t count, uint64_t bytes_each);
/* Between buffers of one context. The two ranges must not overlap. */
QUERN_API quern_status quern_buffer_copy(quern_buffer *to, uint64_t to_offset, quern_buffer *from,
                                         uint64_t from_offset, uint64_t bytes, quern_stream *stream);
QUERN_API quern_status quern_buffer_fill(quern_buffer *buffer, uint64_t offset, uint8_t value, uint64_t bytes,
                                         quern_stream *stream);

/* Part of a buffer: how workloads take their data. `offset` is a multiple of 16, or for a shorter slice of
 * its size. A call's slices belong to one context, and what it writes overlaps nothing else unless it says
 * so. It checks this before it changes anything, and may return before its work is done, on the working
 * stream. */
typedef struct {
    quern_buffer *buffer;
    uint64_t offset, bytes;
} quern_slice;

/* Host memory that the context's device reads and writes at full speed. */
QUERN_API quern_status quern_pinned_create(quern_context *context, uint64_t bytes, void **data);
/* Pins the caller's own memory where it lies. It must overlap no other pinned memory, and a transfer must lie
 * wholly inside it or outside. The CPU needs no pinning and OpenCL has none, so there it stays as it is. */
QUERN_API quern_status quern_pinned_wrap(quern_context *context, void *data, uint64_t bytes);
/* Waits for the context's streams. Wrapped memory is unpinned, and stays the caller's. */
QUERN_API void quern_pinned_destroy(quern_context *context, void *data);

#ifdef __cplusplus
}
#endif
#endif
