/* Checks of the arguments that the circle's calls share. */
#ifndef QN_CIRCLE_CHECKS_H
#define QN_CIRCLE_CHECKS_H

#include "workloads/circle/scalar.h"

/* `what` names the value, as in "a sample's weight". */
quern_status qn_check_qm31(quern_qm31 value, const char *what);
quern_status qn_check_point(const quern_circle_point *point);

/* qn_rows_of, for the four coordinates. Here and below, `what` is as it is there. */
quern_status qn_secure_rows(const quern_secure_column *column, const char *what, uint64_t *rows);

/* Refuses all but the powers of two from 2^least to the size of the largest domain. */
quern_status qn_check_domain(uint64_t rows, unsigned least, const char *what);

#endif
