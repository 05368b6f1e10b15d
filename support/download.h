/* What a download leaves in place of the file that was wanted: an archive, or a server's own words. */
#ifndef QN_SUPPORT_DOWNLOAD_H
#define QN_SUPPORT_DOWNLOAD_H

#include "quern/device.h"

enum { QN_DOWNLOAD_HEAD_BYTES = 128 }; /* of a file, that tell */

/* QUERN_INVALID if a file that starts with these bytes is one of those. `needed` is as in "a circuit". */
quern_status qn_refuse_bad_download(const void *start, size_t bytes, const char *needed);

#endif
