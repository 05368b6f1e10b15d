/* What a back end provides: a thin vtable over one vendor's driver. It knows no workload.
 *
 * Devices, memory, streams and events are the back end's own handles. The runtime has checked all ranges and
 * never passes a size of zero. A failing entry returns qn_fail(): QUERN_NO_MEMORY for a refused allocation,
 * which must leave the device usable, and otherwise QUERN_DEVICE. Two handles of one device may be used from
 * two threads. */
#ifndef QN_BACKENDS_BACKEND_H
#define QN_BACKENDS_BACKEND_H

#include "backends/compiler.h"
#include "kernels/launch.h"
#include "quern/module.h"
#include "support/threads.h"

struct qn_device_facts {
    quern_device_info info;         /* the runtime fills in the id */
    quern_device_details details;   /* and the two limits, from those below */
    char target[16];                /* the image of a module that it loads */
    char second_target[16];         /* and of one that has none for that; may be empty */
    unsigned vector_bytes;          /* of the lane types; 0 where a lane type is a scalar */
    unsigned max_items;             /* in one group, for any kernel that allows as many */
    uint32_t shared_bytes;          /* the most that one group can have */
    uint32_t shared_bytes_per_unit; /* what the groups on one compute unit have between them; 0 if unknown */
    bool shares_host_memory;    /* a GPU whose memory is the host's, so that parking a buffer frees none */
    bool has_fast_double_tiles; /* QK_MULTIPLY_DOUBLES is much faster than its multiply-adds would be */
    bool has_aes, has_sha;      /* a CPU's instructions: see kernels/lanes/crypto.h */
    bool has_ifma;              /* and whether it runs kernels/lanes/field_ifma.h */
};

/* Fills in the text of a UUID's 16 bytes, unless all are zero. */
void qn_set_uuid(quern_device_details *details, const uint8_t *bytes);
/* Fills in a PCI address, in lower case, from a driver's text. */
void qn_set_pci_address(quern_device_details *details, const char *text);

/* A call that a stream makes when it gets there, on any thread. */
struct qn_notice {
    void (*deliver)(struct qn_notice *notice, bool succeeded);
};

/* A place in device memory. */
struct qn_span {
    void *memory; /* from allocate; NULL for none */
    uint64_t offset;
};

static inline struct qn_span qn_span_after(struct qn_span span, uint64_t bytes) {
    return (struct qn_span){span.memory, span.offset + bytes};
}

/* Where memory handles are pointers. */
static inline char *qn_address(struct qn_span span) {
    return span.memory ? (char *)span.memory + span.offset : NULL;
}

/* Every kernel has this one signature. `args` and `table` are copied before launch returns. */
struct qn_launch {
    const quern_kernel *kernel;
    uint64_t count;  /* for qn_launch, in place of `groups`: things that get an item each */
    uint32_t groups; /* under 2^31 */
    uint32_t items;  /* in each group */
    uint32_t shared_bytes;
    struct qn_span buffers[QK_MAX_BUFFERS];
    const void *args; /* the kernel's argument struct, at most QK_MAX_ARGS_BYTES */
    size_t args_bytes;
    const void *table; /* constants that all items read alike, at most QK_MAX_TABLE_BYTES; or NULL */
    size_t table_bytes;
    quern_stream
        *stream; /* for qn_launch: NULL is the working stream, the only one for kernels with tables */
    void *code;  /* from qn_launch: the kernel's module, as `load` gave it */
};

struct qn_backend {
    const char *name;
    /* Memory handles are device pointers and stream handles are the vendor's, so a caller's can be used. */
    bool native_handles;
    bool needs_no_driver;

    /* Loads the driver, once. No driver or no device is a failure that says so. */
    quern_status (*count)(unsigned *devices);
    /* Fails, saying why, for a device that this build cannot run on. */
    quern_status (*describe)(unsigned index, struct qn_device_facts *facts);
    /* Optional: gives the index of a device that is named by a word, as in "cpu:avx2". */
    quern_status (*find)(const char *word, unsigned *index);
    /* `threads` are the context's, for work on the host. They outlast the device, and may be NULL. */
    quern_status (*open)(unsigned index, struct qn_threads *threads, void **device);
    void (*close)(void *device);
    /* Optional: brackets a call to another library that gets our device pointers, and expects the device to
     * be the thread's current one. No other entry is called in between. */
    quern_status (*make_current)(void *device);
    void (*restore_current)(void *device);
    /* OpenCL's alone, whose memory handles are cl_mem and whose streams are cl_command_queue. */
    quern_opencl_handles (*opencl_handles)(void *device);

    /* What the driver would hand out now; where it cannot tell, the whole memory. */
    quern_status (*free_bytes)(void *device, uint64_t *bytes);
    /* Aligned to at least 128 bytes. The memory is really there: a later use does not fail for lack of it. */
    quern_status (*allocate)(void *device, uint64_t bytes, void **memory);
    /* No work that uses the memory is pending. */
    void (*release)(void *device, void *memory);
    /* Host memory for fast transfers. `handle` is whatever unpin needs. */
    quern_status (*pin)(void *device, uint64_t bytes, void **host, void **handle);
    void (*unpin)(void *device, void *host, void *handle);
    /* Optional: the same for memory that the caller has. */
    quern_status (*pin_in_place)(void *device, void *host, uint64_t bytes);
    void (*unpin_in_place)(void *device, void *host);

    /* These may return before the work is done; host memory stays valid until the stream is waited for. */
    quern_status (*upload)(void *device, void *stream, struct qn_span to, const void *from, uint64_t bytes);
    quern_status (*download)(void *device, void *stream, void *to, struct qn_span from, uint64_t bytes);
    quern_status (*copy)(void *device, void *stream, struct qn_span to, struct qn_span from, uint64_t bytes);
    /* Optional: a copy from the memory of another handle of this back end. No work on `from` is pending. */
    quern_status (*copy_from_peer)(void *device, void *stream, struct qn_span to, void *peer,
                                   struct qn_span from, uint64_t bytes);
    quern_status (*fill)(void *device, void *stream, struct qn_span to, uint8_t value, uint64_t bytes);

    /* Makes an image from source. Without this entry, an image is the source itself. */
    quern_status (*compile)(struct qn_compilation *compilation);
    /* Makes a module ready to launch, from its image for the device's target, which lasts until it is
     * unloaded. That happens before the device is closed, with no work pending. */
    quern_status (*load)(void *device, const quern_module *module, const quern_image *image, void **code);
    void (*unload)(void *device, void *code);
    quern_status (*launch)(void *device, void *stream, const struct qn_launch *launch);
    /* Optional: the host memory that serves as its groups' shared memory, which outlasts a launch. */
    void *(*shared_memory)(void *device, size_t *bytes);

    quern_status (*stream_create)(void *device, void **stream);
    void (*stream_destroy)(void *device, void *stream);
    quern_status (*stream_wait)(void *device, void *stream);
    /* Delivers the notice once, after the work now on the stream; after a failure here, never. */
    quern_status (*stream_notify)(void *device, void *stream, struct qn_notice *notice);

    quern_status (*event_create)(void *device, void **event);
    void (*event_destroy)(void *device, void *event);
    /* An event may be recorded again, or destroyed, before it happens. The four entries after this one get
     * only recorded events. */
    quern_status (*event_record)(void *device, void *event, void *stream);
    quern_status (*event_precede)(void *device, void *event, void *stream);
    quern_status (*event_wait)(void *device, void *event);
    quern_status (*event_poll)(void *device, void *event, bool *happened);
    /* Both events have happened. */
    quern_status (*event_elapsed)(void *device, void *start, void *end, double *seconds);
};

/* For a vtable's initialiser: the entries that every back end has, from its functions of the same names. */
#define QN_COMMON_ENTRIES                                                                                    \
    .open = open_device, .close = close_device, .free_bytes = free_bytes, .allocate = allocate,              \
    .release = release, .pin = pin, .unpin = unpin, .upload = upload, .download = download, .copy = copy,    \
    .fill = fill, .launch = launch, .stream_create = stream_create, .event_create = event_create,            \
    .event_record = event_record, .event_precede = event_precede, .event_elapsed = event_elapsed,            \
    .event_poll = event_poll, .stream_notify = stream_notify

/* In the order that "auto" tries them; the CPU is last. A back end that the build left out has only its name
 * and a `count` that says so. */
extern const struct qn_backend *const qn_backends[];
extern const unsigned qn_backend_count;
extern const struct qn_backend qn_backend_cpu;

/* The child of a fork has its parent's drivers without their threads, so a call to one fails or hangs. No
 * entry is called there. */
bool qn_is_callable(const struct qn_backend *backend);
quern_status qn_refuse_after_fork(void);

#endif
