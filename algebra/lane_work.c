/* The check on lengths that work on slices starts with. */
#include "algebra/lane_work.h"

#include <inttypes.h>

quern_status qn_rows_of(const quern_slice *slices, size_t count, size_t element_bytes, const char *what,
                        uint64_t *rows) {
    QN_REQUIRE(slices, "NULL was given for the %s", what);
    QN_REQUIRE(slices->bytes % element_bytes == 0,
               "%" PRIu64 " bytes of the %s are no whole number of elements of %zu bytes", slices->bytes,
               what, element_bytes);
    for (size_t i = 1; i < count; i++)
        QN_REQUIRE(slices[i].bytes == slices[0].bytes,
                   "the slices of the %s differ in length: %" PRIu64 " and %" PRIu64 " bytes", what,
                   slices[0].bytes, slices[i].bytes);
    *rows = slices->bytes / element_bytes;
    return QUERN_OK;
}
