/* Reads what a context has kept. */
#include "tests/support/secrets.h"

#include "runtime/memory.h"
#include "tests/support/testing.h"

void assert_wiped(quern_context *context) {
    assert_non_null(context->memory.pool);
    for (const struct qn_block *block = context->memory.pool; block; block = block->next) {
        uint8_t *bytes = malloc(block->bytes + 1);
        assert_ok(context->backend->download(context->device, context->stream->handle, bytes, block->span,
                                             block->bytes));
        assert_ok(quern_context_wait(context));
        assert_true(bytes[0] == 0 && memcmp(bytes, bytes + 1, block->bytes - 1) == 0);
        free(bytes);
    }
    if (context->backend->shared_memory) {
        size_t count = 0;
        const uint8_t *bytes = context->backend->shared_memory(context->device, &count);
        assert_true(bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0);
    }
}
