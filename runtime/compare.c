/* Compares two results, exactly or to within rounding, and says where they differ. */
#include "runtime/sites.h"
#include "support/bits.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const double float_tolerance = 1e-4, double_tolerance = 1e-12;

quern_status qn_compare_bytes(struct qn_sides sides, uint64_t start, const void *ours, const void *theirs,
                              size_t bytes) {
    if (bytes == 0 || memcmp(ours, theirs, bytes) == 0)
        return QUERN_OK;
    uint32_t words[2] = {0};
    size_t at = 0;
    for (; words[0] == words[1]; at += 4) {
        memcpy(&words[0], (const char *)ours + at, qn_min(4, bytes - at));
        memcpy(&words[1], (const char *)theirs + at, qn_min(4, bytes - at));
    }
    return qn_fail(QUERN_MISMATCH,
                   "in the %s, word %" PRIu64 " of %s is %#" PRIx32 " %s %s and %#" PRIx32 " %s %s",
                   sides.work, (start + at) / 4 - 1, sides.what, words[0], sides.how, sides.ours, words[1],
                   sides.how, sides.theirs);
}

/* The pair of real numbers that lie furthest apart so far, and the largest finite number. */
struct spread {
    uint64_t index;
    double ours, theirs, distance, largest;
};

static double real_at(const void *numbers, size_t index, size_t width) {
    return width == sizeof(float) ? ((const float *)numbers)[index] : ((const double *)numbers)[index];
}

/* NaNs are equal, and infinitely far from all else. */
static void widen(struct spread *spread, uint64_t first, const void *ours, const void *theirs, size_t count,
                  size_t width) {
    for (size_t k = 0; k < count; k++) {
        const double a = real_at(ours, k, width), b = real_at(theirs, k, width);
        double distance = a == b || (isnan(a) && isnan(b)) ? 0 : INFINITY;
        if (isfinite(a) && isfinite(b)) {
            distance = fabs(a - b);
            spread->largest = fabs(a) > spread->largest ? fabs(a) : spread->largest;
        }
        if (distance > spread->distance)
            *spread = (struct spread){first + k, a, b, distance, spread->largest};
    }
}

static quern_status compare_pieces(struct qn_sides sides, quern_comparison how, double tolerance,
                                   quern_slice ours, quern_slice theirs, char *const *pieces) {
    const size_t width = how == QUERN_AS_FLOATS ? sizeof(float) : sizeof(double);
    const bool are_real = how == QUERN_AS_FLOATS || how == QUERN_AS_DOUBLES;
    struct spread spread = {0};
    for (uint64_t at = 0; at < ours.bytes; at += QN_PIECE_BYTES) {
        const uint64_t bytes = qn_min(QN_PIECE_BYTES, ours.bytes - at);
        QN_TRY(quern_buffer_read(ours.buffer, ours.offset + at, pieces[0], bytes, NULL));
        QN_TRY(quern_buffer_read(theirs.buffer, theirs.offset + at, pieces[1], bytes, NULL));
        if (are_real)
            widen(&spread, at / width, pieces[0], pieces[1], bytes / width, width);
        else
            QN_TRY(qn_compare_bytes(sides, at, pieces[0], pieces[1], bytes));
    }
    if (spread.distance == 0 || spread.distance <= tolerance * spread.largest)
        return QUERN_OK;
    const int digits = width == sizeof(float) ? 9 : 17;
    return qn_fail(QUERN_MISMATCH,
                   "in the %s, number %" PRIu64
                   " of %s is %.*g %s %s and %.*g %s %s, which is past the tolerance of %g",
                   sides.work, spread.index, sides.what, digits, spread.ours, sides.how, sides.ours, digits,
                   spread.theirs, sides.how, sides.theirs, tolerance);
}

quern_status qn_compare_slices(struct qn_sides sides, const struct qn_work *work, int operand,
                               quern_slice ours, quern_slice theirs) {
    const quern_comparison how = work->comparisons[operand];
    const double usual = how == QUERN_AS_FLOATS ? float_tolerance : double_tolerance,
                 tolerance = work->tolerance > 0 ? work->tolerance : usual;
    if (how == QUERN_UNCOMPARED)
        return QUERN_OK;
    const size_t room = qn_packed_offset(qn_min(QN_PIECE_BYTES, ours.bytes) + 1);
    char *pieces = malloc(2 * room);
    QN_ALLOCATED(pieces);
    const quern_status status =
        compare_pieces(sides, how, tolerance, ours, theirs, (char *const[]){pieces, pieces + room});
    explicit_bzero(pieces, 2 * room); /* they may be secret */
    free(pieces);
    return status;
}
