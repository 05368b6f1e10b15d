/* Host memory that a context hands out for transfers or parks buffers in, and the caller's that it pins. */
#include "runtime/pool.h"
#include "support/bits.h"
#include "support/host.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A driver pins whole pages, or huge ones, and is slow about it. */
enum { LEAST_PINNED_PARKING_BYTES = 1 << 20 };

struct pinned {
    void *data, *handle;
    uint64_t bytes;
    bool ordinary; /* not pinned after all */
    bool borrowed; /* the caller's */
};

/* Ranges that overlap are equal, so a search for one byte finds the range that holds it. */
static int by_address(const void *a, const void *b) {
    const struct pinned *x = a, *y = b;
    return ((uintptr_t)x->data >= (uintptr_t)y->data + y->bytes) -
           ((uintptr_t)y->data >= (uintptr_t)x->data + x->bytes);
}

static struct pinned *find(const quern_context *context, const void *data) {
    struct pinned *const *node = (struct pinned **)tfind(&(struct pinned){.data = (void *)data, .bytes = 1},
                                                         &context->memory.pinned, by_address);
    return node ? *node : NULL;
}

static void release(quern_context *context, struct pinned *pinned) {
    if (pinned->borrowed) {
        if (!pinned->ordinary)
            QN_DEVICE_FREE(context, unpin_in_place, pinned->data);
    } else if (pinned->ordinary) {
        free(pinned->data);
    } else {
        QN_DEVICE_FREE(context, unpin, pinned->data, pinned->handle);
    }
    free(pinned);
}

static quern_status enrol(quern_context *context, struct pinned *pinned) {
    if (tsearch(pinned, &context->memory.pinned, by_address))
        return QUERN_OK;
    release(context, pinned);
    return qn_fail_host_memory();
}

static quern_status create(quern_context *context, uint64_t bytes, bool for_parking, void **data) {
    bytes = qn_max(bytes, 1);
    QN_TRY(qn_host_admit(bytes));
    struct pinned *pinned = malloc(sizeof *pinned);
    QN_ALLOCATED(pinned);
    *pinned = (struct pinned){.bytes = bytes};
    quern_status status = for_parking && bytes < LEAST_PINNED_PARKING_BYTES
                              ? QUERN_NO_MEMORY
                              : QN_DEVICE_CALL(context, pin, bytes, &pinned->data, &pinned->handle);
    pinned->ordinary = status != QUERN_OK && for_parking;
    if (pinned->ordinary)
        status = qn_host_allocate(context->threads, bytes, &pinned->data);
    QN_TRY_OR(status, free(pinned));
    QN_TRY(enrol(context, pinned));
    *data = pinned->data;
    return QUERN_OK;
}

quern_status quern_pinned_create(quern_context *context, uint64_t bytes, void **data) {
    QN_REQUIRE(context && data, "quern_pinned_create got a NULL argument");
    *data = NULL;
    return create(context, bytes, false, data);
}

quern_status quern_pinned_wrap(quern_context *context, void *data, uint64_t bytes) {
    QN_REQUIRE(context && data, "quern_pinned_wrap got a NULL argument");
    QN_REQUIRE(bytes > 0 && bytes <= UINTPTR_MAX - (uintptr_t)data,
               "the memory to pin is empty, or too long");
    const struct pinned range = {
        .data = data, .bytes = bytes, .ordinary = !context->backend->pin_in_place, .borrowed = true};
    QN_REQUIRE(!tfind(&range, &context->memory.pinned, by_address), "some of the memory is pinned already");
    struct pinned *pinned = malloc(sizeof *pinned);
    QN_ALLOCATED(pinned);
    *pinned = range;
    QN_TRY_OR(range.ordinary ? QUERN_OK : QN_DEVICE_CALL(context, pin_in_place, data, bytes), free(pinned));
    return enrol(context, pinned);
}

quern_status qn_parking_create(quern_context *context, uint64_t bytes, void **data) {
    return create(context, bytes, true, data);
}

bool qn_is_pinned(const quern_context *context, const void *data) {
    const struct pinned *pinned = find(context, data);
    return pinned && !(pinned->borrowed && pinned->ordinary);
}

void quern_pinned_destroy(quern_context *context, void *data) {
    struct pinned *pinned = context ? find(context, data) : NULL;
    if (!pinned || pinned->data != data)
        return;
    tdelete(pinned, &context->memory.pinned, by_address);
    qn_wait_all(context);
    if (context->memory.secret)
        explicit_bzero(pinned->data, pinned->bytes);
    release(context, pinned);
}
