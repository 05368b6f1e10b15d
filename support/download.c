/* Knows archives and failed downloads by their first bytes. */
#include "support/download.h"

#include "support/bits.h"
#include "support/error.h"

#include <string.h>
#include <strings.h>

struct mark {
    const char *start, *name;
};

static const struct mark archives[] = {
    {"\x1F\x8B\x08", "gzip"}, {"\3757zXZ", "xz"}, {"\x28\xB5\x2F\xFD", "zstd"}, {"PK\3\4", "zip"}};

/* These are text: they match in either case, and after a byte-order mark and spaces. */
static const struct mark failed_downloads[] = {
    {"version https://git-lfs", "a Git LFS pointer (run 'git lfs pull')"},
    {"<?xml", "an XML page"},
    {"<error", "an XML page"},
    {"<", "an HTML page"},
    {"404: not found", "a server's error message"},
    {"not found", "a server's error message"},
};

quern_status qn_refuse_bad_download(const void *start, size_t bytes, const char *needed) {
    char head[QN_DOWNLOAD_HEAD_BYTES + 1] = "";
    bytes = qn_min(bytes, QN_DOWNLOAD_HEAD_BYTES);
    memcpy(head, start, bytes);
    for (const struct mark *mark = archives; mark < archives + QN_COUNT(archives); mark++)
        QN_REQUIRE(strncmp(head, mark->start, strlen(mark->start)) != 0,
                   "this is compressed with %s, where %s is needed; unpack it", mark->name, needed);
    if (strlen(head) < bytes)
        return QUERN_OK;
    const char *text = head + strspn(head, "\xEF\xBB\xBF \t\r\n");
    for (const struct mark *mark = failed_downloads; mark < failed_downloads + QN_COUNT(failed_downloads);
         mark++)
        QN_REQUIRE(strncasecmp(text, mark->start, strlen(mark->start)) != 0,
                   "this is %s, where %s is needed: its download failed", mark->name, needed);
    return QUERN_OK;
}
