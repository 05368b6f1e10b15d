/* Divides the columns of a batch of transforms among a team. */
#include "quern/circle/fft.h"
#include "runtime/buffer.h"
#include "runtime/team/team.h"
#include "support/bits.h"
#include "support/clock.h"

enum { COLUMN_BYTES = sizeof(uint32_t) << 18, MOST_COLUMNS = 256 };

static quern_status time_columns(quern_buffer *buffer, size_t count, double *seconds) {
    quern_slice columns[MOST_COLUMNS];
    for (size_t c = 0; c < count; c++)
        columns[c] = (quern_slice){buffer, c * COLUMN_BYTES, COLUMN_BYTES};
    QN_TRY(quern_buffer_fill(buffer, 0, 0x35, quern_buffer_bytes(buffer), NULL));
    QN_TRY(quern_context_wait(qn_buffer_context(buffer)));
    const double start = qn_seconds();
    QN_TRY(quern_circle_evaluate(columns, columns, count, 1));
    QN_TRY(quern_context_wait(qn_buffer_context(buffer)));
    *seconds = qn_seconds() - start;
    return QUERN_OK;
}

static quern_status probe(quern_context *context, uint64_t *size, double *seconds) {
    quern_memory_stats memory;
    QN_TRY(quern_context_memory(context, &memory));
    const uint64_t most =
        qn_min(context->facts.info.is_gpu ? MOST_COLUMNS : MOST_COLUMNS / 4, memory.limit / 8 / COLUMN_BYTES);
    *size = qn_max(qn_min(*size, most), 1);
    quern_buffer *buffer;
    QN_TRY(quern_buffer_create(context, *size * COLUMN_BYTES, &buffer));
    const quern_status status = time_columns(buffer, *size, seconds);
    quern_buffer_destroy(buffer);
    return status;
}

quern_status quern_circle_share(quern_context *context, uint64_t columns, quern_share *share) {
    QN_OBSERVE(context);
    return qn_team_share(context, probe, columns, share);
}
