/* Checks of the arguments that the circle's calls share. */
#include "workloads/circle/checks.h"

#include "algebra/lane_work.h"

#include <inttypes.h>

quern_status qn_check_qm31(quern_qm31 value, const char *what) {
    return qn_check_ext(&qn_m31_field, value.c, what);
}

quern_status qn_check_point(const quern_circle_point *point) {
    QN_REQUIRE(point, "the point is NULL");
    QN_TRY(qn_check_qm31(point->x, "a point"));
    return qn_check_qm31(point->y, "a point");
}

quern_status qn_secure_rows(const quern_secure_column *column, const char *what, uint64_t *rows) {
    return qn_rows_of(column ? column->coordinates : NULL, 4, sizeof(uint32_t), what, rows);
}

quern_status qn_check_domain(uint64_t rows, unsigned least, const char *what) {
    QN_REQUIRE(qn_popcount(rows) == 1 && rows >= qn_bit(least) && rows <= qn_bit(QUERN_CIRCLE_MAX_LOG_SIZE),
               "the length of the %s is %" PRIu64 ", and must be a power of two from %u to 2^%d", what, rows,
               1U << least, QUERN_CIRCLE_MAX_LOG_SIZE);
    return QUERN_OK;
}
