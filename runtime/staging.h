/* Large uploads from ordinary memory. A driver copies that to pinned memory on one core, at a fraction of the
 * bus's speed; this does it on several, while earlier pieces cross. */
#ifndef QN_RUNTIME_STAGING_H
#define QN_RUNTIME_STAGING_H

#include "runtime/context.h"

/* Whether it pays to write these bytes with qn_buffer_write_by, and the pinned memory for that is there. */
bool qn_staging_pays(quern_context *context, const void *from, uint64_t bytes);

/* No upload is pending. */
void qn_staging_wipe(const quern_context *context);

void qn_staging_release(quern_context *context);

#endif
