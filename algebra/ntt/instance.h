/* Gives a described field the public calls of the NTT. Generic (kernels/generic.h) over these:
 *
 *   QN_FIELD     the description
 *   QN_ELEMENT   the API's type of an element
 *   QN_NTT       the prefix of the calls */
#include "algebra/host_arrays.h"

uint64_t QK_JOIN(QN_NTT, _domain_need)(unsigned log_size) {
    return qn_ntt_domain_need(&QN_FIELD, log_size);
}

quern_status QK_JOIN(QN_NTT, _domain_create)(quern_context *context, unsigned log_size, QN_ELEMENT root,
                                             quern_ntt_domain **domain) {
    QN_OBSERVE(context);
    return qn_ntt_domain_create(&QN_FIELD, context, log_size, &root, domain);
}

quern_status QK_JOIN(QN_NTT, _forward)(quern_ntt_domain *domain, const quern_slice *values,
                                       const quern_slice *polynomials, size_t count, const QN_ELEMENT *shift,
                                       quern_ntt_order order) {
    QN_OBSERVE_SLICE(count ? values : NULL);
    return qn_ntt(&QN_FIELD, domain, QN_FORWARD, values, polynomials, count, shift, order);
}

quern_status QK_JOIN(QN_NTT, _inverse)(quern_ntt_domain *domain, const quern_slice *polynomials,
                                       const quern_slice *values, size_t count, const QN_ELEMENT *shift,
                                       quern_ntt_order order) {
    QN_OBSERVE_SLICE(count ? values : NULL);
    return qn_ntt(&QN_FIELD, domain, QN_INVERSE, polynomials, values, count, shift, order);
}

quern_status QK_JOIN(QN_NTT, _forward_host)(quern_context *context, QN_ELEMENT *elements, unsigned log_size,
                                            QN_ELEMENT root, const QN_ELEMENT *shift, quern_ntt_order order) {
    QN_OBSERVE(context);
    return qn_ntt_host(&QN_FIELD, context, QN_FORWARD, elements, log_size, &root, shift, order);
}

quern_status QK_JOIN(QN_NTT, _inverse_host)(quern_context *context, QN_ELEMENT *elements, unsigned log_size,
                                            QN_ELEMENT root, const QN_ELEMENT *shift, quern_ntt_order order) {
    QN_OBSERVE(context);
    return qn_ntt_host(&QN_FIELD, context, QN_INVERSE, elements, log_size, &root, shift, order);
}
