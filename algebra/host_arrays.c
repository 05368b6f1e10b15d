/* The CPU works on the arrays where they lie. Another device gets copies, which the runtime stages through
 * pinned memory on all cores. */
#include "algebra/host_arrays.h"

#include "runtime/buffer.h"

enum { LEAST_PIECE = 64, LONGEST_PIECE = 1 << 25 }; /* in points */

static bool can_borrow(const quern_context *context, const void *array) {
    return qn_is_host(context) && (uintptr_t)array % 16 == 0;
}

/* The caller destroys the slice's buffer, even if this fails. */
static quern_status bring(quern_context *context, const void *array, uint64_t bytes, quern_slice *slice) {
    *slice = (quern_slice){NULL, 0, bytes};
    if (can_borrow(context, array))
        return quern_buffer_wrap(context, (void *)array, bytes, &slice->buffer);
    QN_TRY(quern_buffer_create(context, bytes, &slice->buffer));
    return quern_buffer_write(slice->buffer, 0, array, bytes, NULL);
}

static quern_status add_piece(quern_context *context, struct qn_msm_input input, qn_point *total,
                              const void *bases, const void *scalars, uint64_t count) {
    qn_point sum;
    quern_status status = bring(context, bases, count * input.curve->affine_bytes, &input.bases);
    if (status == QUERN_OK)
        status = bring(context, scalars, count * input.curve->scalars->bytes, &input.scalars);
    if (status == QUERN_OK)
        status = qn_msm(&sum, &input);
    if (status == QUERN_OK)
        input.curve->add_affine(total, &sum);
    quern_buffer_destroy(input.bases.buffer);
    quern_buffer_destroy(input.scalars.buffer);
    return status;
}

/* Copies take at most a third of the room, so that the MSM has enough of the rest. */
static quern_status longest_piece(const struct qn_curve *curve, quern_context *context, uint64_t count,
                                  uint64_t *longest) {
    const uint64_t each = 3 * (curve->affine_bytes + curve->scalars->bytes);
    uint64_t room;
    QN_TRY(qn_scratch_room(context, qn_min(count, LONGEST_PIECE) * each, &room));
    *longest = qn_divide_up(count, qn_divide_up(count, qn_max(room / each, LEAST_PIECE)));
    return QUERN_OK;
}

quern_status qn_msm_host(const struct qn_curve *curve, quern_context *context, void *sum, const void *bases,
                         const void *scalars, size_t count, quern_scalar_form form) {
    QN_REQUIRE(context && sum && (count == 0 || (bases && scalars)), "the MSM got a NULL argument");
    QN_REQUIRE(count <= PTRDIFF_MAX / curve->affine_bytes, "no array holds %zu points", count);
    const struct qn_msm_input input = {.curve = curve, .copies = 1, .form = form};
    uint64_t longest = count;
    if (count > 0 && !(can_borrow(context, bases) && can_borrow(context, scalars)))
        QN_TRY(longest_piece(curve, context, count, &longest));
    qn_point total = {{0}};
    for (uint64_t first = 0; first < count; first += longest) {
        if (first > 0)
            QN_TRY(qn_progress(context, "MSM", (double)first / (double)count));
        const quern_status status =
            add_piece(context, input, &total, (const char *)bases + first * curve->affine_bytes,
                      (const char *)scalars + first * curve->scalars->bytes, qn_min(longest, count - first));
        if (status == QUERN_INVALID && first > 0)
            return qn_fail(status, "counting from base %zu, %s", (size_t)first, quern_error());
        QN_TRY(status);
    }
    curve->to_affine(sum, &total);
    return QUERN_OK;
}

quern_status qn_ntt_host(const struct qn_field *field, quern_context *context, enum qn_direction direction,
                         void *elements, unsigned log_size, const void *root, const void *shift,
                         quern_ntt_order order) {
    QN_REQUIRE(elements, "the NTT got a NULL argument");
    quern_ntt_domain *domain;
    QN_TRY(qn_ntt_domain_create(field, context, log_size, root, &domain));
    quern_slice slice;
    quern_status status = bring(context, elements, field->bytes << log_size, &slice);
    if (status == QUERN_OK)
        status = qn_ntt(field, domain, direction, &slice, &slice, 1, shift, order);
    if (status == QUERN_OK && !can_borrow(context, elements))
        status = quern_buffer_read(slice.buffer, 0, elements, slice.bytes, NULL);
    quern_buffer_destroy(slice.buffer);
    quern_ntt_domain_destroy(domain);
    return status;
}
