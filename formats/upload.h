/* Arrays go to a device from wherever they are: those that a file has lent (input.h) are read piece by piece
 * into pinned memory, each while those before it cross, and so never lie whole in host memory. */
#ifndef QN_FILES_UPLOAD_H
#define QN_FILES_UPLOAD_H

#include "quern/device.h"

enum { QN_UPLOAD_PIECES = 3 };

/* Set the first two fields and zero the rest. It serves many arrays. */
struct qn_upload {
    quern_context *context;
    uint64_t largest; /* bytes, of any of them */
    void *pieces;
    quern_event *left[QN_UPLOAD_PIECES];
    unsigned next;
};

/* As quern_buffer_write, to the start of the buffer. */
quern_status qn_upload(struct qn_upload *upload, quern_buffer *buffer, const void *from, uint64_t bytes);
void qn_upload_close(struct qn_upload *upload);

#endif
