/* The device layer's operations. Each case has two buffers of random bytes, and ends by reading
 * them whole. */
#include "cli/operation.h"
#include "support/bits.h"

#include <string.h>

static const struct sizes sizes = {"bytes", SIZES(0, 1, 3, 15, 16, 17, 255, 4096, 4097),
                                   SIZES(65537, 1048576, 4194305)};

enum { BUFFERS = 2, STEPS = 4 };

struct pair {
    struct trial *trial;
    quern_buffer *buffers[BUFFERS];
    quern_stream *streams[2];
    quern_event *event;
    void *pinned;
};

struct range {
    uint64_t offset, bytes;
};

/* An empty range at the end, the last byte, then any. */
static struct range random_range(struct trial *trial, unsigned step) {
    if (step < 2 && step <= trial->size)
        return (struct range){trial->size - step, step};
    const uint64_t bytes = trial_below(trial, trial->size + 1);
    return (struct range){trial_below(trial, trial->size - bytes + 1), bytes};
}

static quern_status start_case(struct pair *pair, quern_status (*body)(struct pair *pair)) {
    struct trial *trial = pair->trial;
    for (unsigned i = 0; i < BUFFERS; i++) {
        QN_TRY(quern_buffer_create(trial->context, trial->size, &pair->buffers[i]));
        QN_TRY(quern_buffer_write(pair->buffers[i], 0, trial_bytes(trial, trial->size), trial->size, NULL));
    }
    QN_TRY(body(pair));
    for (unsigned i = 0; i < BUFFERS; i++)
        QN_TRY(quern_buffer_read(pair->buffers[i], 0, trial_integers(trial, "byte", trial->size, 1, 0),
                                 trial->size, NULL));
    return QUERN_OK;
}

static quern_status run_case(struct trial *trial, quern_status (*body)(struct pair *pair)) {
    struct pair pair = {.trial = trial};
    const quern_status status = start_case(&pair, body);
    for (size_t i = 0; i < QN_COUNT(pair.streams); i++)
        quern_stream_destroy(pair.streams[i]);
    quern_event_destroy(pair.event);
    quern_pinned_destroy(trial->context, pair.pinned);
    for (unsigned i = 0; i < BUFFERS; i++)
        quern_buffer_destroy(pair.buffers[i]);
    return status;
}

static quern_status transfer(struct pair *pair) {
    struct trial *trial = pair->trial;
    for (unsigned step = 0; step < STEPS; step++) {
        struct range range = random_range(trial, step);
        QN_TRY(quern_buffer_write(pair->buffers[0], range.offset, trial_bytes(trial, range.bytes),
                                  range.bytes, NULL));
        range = random_range(trial, step);
        void *bytes = trial_integers(trial, "byte read", range.bytes, 1, 0);
        QN_TRY(quern_buffer_read(pair->buffers[0], range.offset, bytes, range.bytes, NULL));
    }
    return QUERN_OK;
}

static quern_status fill(struct pair *pair) {
    for (unsigned step = 0; step < STEPS; step++) {
        const struct range range = random_range(pair->trial, step);
        const uint8_t value = (uint8_t)trial_below(pair->trial, 256);
        QN_TRY(quern_buffer_fill(pair->buffers[step % BUFFERS], range.offset, value, range.bytes, NULL));
    }
    return QUERN_OK;
}

static quern_status copy(struct pair *pair) {
    const uint64_t size = pair->trial->size;
    for (unsigned step = 0; step < STEPS; step++) {
        const struct range to = random_range(pair->trial, step);
        const uint64_t from = trial_below(pair->trial, size - to.bytes + 1);
        QN_TRY(quern_buffer_copy(pair->buffers[step % 2], to.offset, pair->buffers[1 - step % 2], from,
                                 to.bytes, NULL));
    }
    return quern_buffer_copy(pair->buffers[0], 0, pair->buffers[0], size - size / 3, size / 3, NULL);
}

/* One stream uploads from pinned memory; after an event, another copies those bytes and downloads them. */
static quern_status streams(struct pair *pair) {
    struct trial *trial = pair->trial;
    const uint64_t size = trial->size;
    for (size_t i = 0; i < QN_COUNT(pair->streams); i++)
        QN_TRY(quern_stream_create(trial->context, &pair->streams[i]));
    QN_TRY(quern_event_create(trial->context, &pair->event));
    QN_TRY(quern_pinned_create(trial->context, 2 * size + 1, &pair->pinned));
    unsigned char *up = pair->pinned, *down = up + size;
    memcpy(up, trial_bytes(trial, size), size);

    QN_TRY(quern_buffer_write(pair->buffers[0], 0, up, size, pair->streams[0]));
    QN_TRY(quern_event_record(pair->event, pair->streams[0]));
    QN_TRY(quern_event_precede(pair->event, pair->streams[1]));
    QN_TRY(quern_buffer_copy(pair->buffers[1], 0, pair->buffers[0], 0, size, pair->streams[1]));
    QN_TRY(quern_buffer_read(pair->buffers[1], 0, down, size, pair->streams[1]));
    QN_TRY(quern_stream_wait(pair->streams[1]));
    memcpy(trial_integers(trial, "pinned byte", size, 1, 0), down, size);
    return QUERN_OK;
}

static quern_status check_transfer(struct trial *trial) {
    return run_case(trial, transfer);
}

static quern_status check_fill(struct trial *trial) {
    return run_case(trial, fill);
}

static quern_status check_copy(struct trial *trial) {
    return run_case(trial, copy);
}

static quern_status check_streams(struct trial *trial) {
    return run_case(trial, streams);
}

const struct operation buffer_operations[] = {
    {"buffer-transfer", "writing and reading ranges", check_transfer, &sizes, 0, NULL},
    {"buffer-fill", "filling ranges", check_fill, &sizes, 0, NULL},
    {"buffer-copy", "copies between buffers and within one", check_copy, &sizes, 0, NULL},
    {"buffer-streams", "pinned transfers on two streams, ordered by an event", check_streams, &sizes, 0,
     NULL},
    {0},
};
