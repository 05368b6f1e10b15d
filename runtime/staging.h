/* Large uploads from ordinary memory. A driver copies that to pinned memory on one core, at a fraction of the
 * bus's speed; this does it on several, while earlier pieces cross. */
#ifndef QN_RUNTIME_STAGING_H
#define QN_RUNTIME_STAGING_H

#include "runtime/context.h"

/* Whether staging would pay, and its pinned memory is there or could be made. */
bool qn_staging_ready(quern_context *context, const void *from, uint64_t bytes);

/* On the working stream, which the caller waits for. */
quern_status qn_upload_staged(quern_context *context, struct qn_span to, const void *from, uint64_t bytes);

/* No upload is pending. */
void qn_staging_wipe(const quern_context *context);

void qn_staging_release(quern_context *context);

#endif
