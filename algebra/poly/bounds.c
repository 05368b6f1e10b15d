/* Finds the first large number by halving the range. Where there is none, that takes one launch. */
#include "algebra/poly/bounds.h"

#include "algebra/poly/poly.h"
#include "modules/poly_bounds.h"

struct search {
    const struct qn_field *field;
    quern_slice numbers;
    u256 bound;
    quern_buffer *counter;
};

/* Says whether any of a range of the numbers is at least the bound. */
static quern_status any_large(const struct search *search, uint64_t first, uint64_t count, bool *any) {
    const vector_args args = {.factor = search->bound, .count = count};
    const quern_slice counter = qn_whole(search->counter),
                      range = {search->numbers.buffer, search->numbers.offset + first * sizeof(u256),
                               count * sizeof(u256)};
    const struct qn_work work = {"range check", search->field->test,
                                 .operands = {{QN_UPDATE, &counter, 1, 0}, {QN_READ, &range, 1, 0}}};
    uint32_t found = 0;
    QN_TRY(quern_buffer_fill(search->counter, 0, 0, sizeof found, NULL));
    QN_TRY(qn_run_elementwise_work(work, &qn_kernel_poly_bounds_count_large, count, &args, sizeof args));
    QN_TRY(quern_buffer_read(search->counter, 0, &found, sizeof found, NULL));
    *any = found != 0;
    return QUERN_OK;
}

static quern_status bisect(const struct search *search, uint64_t *index) {
    uint64_t count = search->numbers.bytes / sizeof(u256);
    bool any = false;
    QN_TRY(any_large(search, 0, count, &any));
    *index = any ? 0 : count;
    while (any && count > 1) {
        bool in_lower = false;
        QN_TRY(any_large(search, *index, count / 2, &in_lower));
        *index += in_lower ? 0 : count / 2;
        count = in_lower ? count / 2 : count - count / 2;
    }
    return QUERN_OK;
}

quern_status qn_find_large(const struct qn_field *field, quern_slice numbers, u256 bound, uint64_t *index) {
    struct search search = {.field = field, .numbers = numbers, .bound = bound};
    QN_TRY(quern_buffer_create(qn_buffer_context(numbers.buffer), sizeof(uint32_t), &search.counter));
    const quern_status status = bisect(&search, index);
    quern_buffer_destroy(search.counter);
    return status;
}
