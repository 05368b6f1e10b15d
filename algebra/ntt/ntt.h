/* The number-theoretic transform over a described field. quern/ntt.h has the contracts. */
#ifndef QN_ALGEBRA_NTT_H
#define QN_ALGEBRA_NTT_H

#include "algebra/field.h"
#include "quern/ntt.h"

enum qn_direction { QN_FORWARD, QN_INVERSE };

uint64_t qn_ntt_domain_need(const struct qn_field *field, unsigned log_size);
quern_status qn_ntt_domain_create(const struct qn_field *field, quern_context *context, unsigned log_size,
                                  const void *root, quern_ntt_domain **made);

quern_status qn_ntt(const struct qn_field *field, const quern_ntt_domain *domain, enum qn_direction direction,
                    const quern_slice *to, const quern_slice *from, size_t count, const void *shift,
                    quern_ntt_order order);

#endif
