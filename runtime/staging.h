/* Large transfers from and to ordinary memory. A driver takes those through pinned memory on one core, at a
 * fraction of the bus's speed; this copies on several, while other pieces cross. */
#ifndef QN_RUNTIME_STAGING_H
#define QN_RUNTIME_STAGING_H

#include "runtime/context.h"

/* Whether it pays to write these bytes with qn_buffer_write_by, and the pinned memory for that is there. */
bool qn_staging_pays(quern_context *context, const void *from, uint64_t bytes);

/* The same for reading with qn_staged_read, which is quern_buffer_read for a buffer on the device. */
bool qn_staging_pays_to_read(quern_context *context, const void *to, uint64_t bytes);
quern_status qn_staged_read(quern_buffer *buffer, uint64_t offset, void *to, uint64_t bytes);

/* Wipes what has passed through the ring since the last call. No transfer through it is pending. */
void qn_staging_wipe(const quern_context *context);

void qn_staging_release(quern_context *context);

#endif
