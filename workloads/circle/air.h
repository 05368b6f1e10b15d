/* What the constraints of an AIR and those of its lookups share. */
#ifndef QN_CIRCLE_AIR_H
#define QN_CIRCLE_AIR_H

#include "algebra/air/air.h"

/* Checks the lengths of a sum and of the columns, and gives the domain that they lie on. */
quern_status qn_circle_air_domain(const quern_secure_column *sum, const quern_slice *columns, size_t count,
                                  unsigned log_trace_size, unsigned log_blowup, struct qn_air_domain *domain);

#endif
