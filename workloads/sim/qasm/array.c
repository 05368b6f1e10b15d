/* Arrays, whose elements lie in slots row by row. A reference to an array covers its outermost dimension,
 * with a step of one row. The dimensions within are constants that only the compiler keeps. */
#include "workloads/sim/qasm/compiler.h"

#include "support/bits.h"

#include <string.h>

quern_status qn_add_dimension(struct qasm_shape *shape, int64_t size, bool outermost) {
    QN_REQUIRE(shape->rank < QASM_MAX_DIMENSIONS, "an array may have at most %d dimensions",
               QASM_MAX_DIMENSIONS);
    if (outermost)
        memmove(shape->sizes + 1, shape->sizes, shape->rank * sizeof *shape->sizes);
    /* A size past the limit stays there, to be refused with the whole array. */
    shape->sizes[outermost ? 0 : shape->rank] = (uint32_t)qn_min((uint64_t)size, QASM_MAX_CELLS + 1);
    shape->rank++;
    return QUERN_OK;
}

quern_status qn_add_row(struct qasm_shape *rows, struct qasm_shape row) {
    QN_REQUIRE(rows->rank == row.rank + 1 &&
                   !memcmp(rows->sizes + 1, row.sizes, row.rank * sizeof *row.sizes),
               "the rows differ in length");
    rows->sizes[0]++;
    return QUERN_OK;
}

quern_status qn_make_array(struct qasm_compiler *c, struct qasm_value type, uint32_t size, bool given,
                           struct qasm_value *array) {
    QN_REQUIRE(type.type != QASM_WORD || (type.count >= 1 && type.count <= 64),
               "the bit registers in an array must have 1 to 64 bits");
    *array = qn_reference(QASM_SLOTS, 0, size, false);
    QN_TRY(qn_take_cells(&c->circuit->slots, size, &array->first));
    QN_TRY(qn_emit_push(c, *array));
    return QASM_EMIT(c, QASM_FILL, .variant = given, .value = type);
}

quern_status qn_declare_array(struct qasm_compiler *c, struct qasm_value type, struct qasm_shape shape,
                              uint32_t name, const struct qasm_shape *given) {
    QN_REQUIRE(!given || given->rank == shape.rank,
               "the array has %u dimension%s, and its values are nested %u deep", shape.rank,
               shape.rank == 1 ? "" : "s", given->rank);
    uint32_t steps[QASM_MAX_DIMENSIONS], total = 1;
    for (uint32_t k = shape.rank; k--;) {
        QN_REQUIRE(!given || given->sizes[k] == shape.sizes[k],
                   "the array has %u elements%s, and %u are given", shape.sizes[k], k ? " in a row" : "",
                   given->sizes[k]);
        QN_REQUIRE(shape.sizes[k] || shape.rank == 1, "an array of several dimensions cannot be empty");
        steps[k] = total;
        total = (uint32_t)qn_min((uint64_t)total * shape.sizes[k], QASM_MAX_CELLS + 1);
    }
    struct qasm_symbol symbol = {.operand.kind = QASM_AN_ARRAY};
    QN_TRY(qn_make_array(c, type, total, given, &symbol.value));
    for (uint32_t k = shape.rank; k-- > 1;) {
        QN_TRY(QN_APPEND(c->dimensions,
                         ((struct qasm_dimension){shape.sizes[k], steps[k], symbol.operand.inner})));
        symbol.operand.inner = (uint32_t)c->dimensions.count;
    }
    if (shape.rank > 1) {
        symbol.value.count = shape.sizes[0];
        symbol.value.step = (int32_t)steps[0];
    }
    return qn_declare(c, name, symbol);
}

quern_status qn_compile_row(struct qasm_compiler *c, struct qasm_operand *array) {
    const struct qasm_dimension *row = &c->dimensions.at[array->inner - 1];
    array->inner = row->inner;
    return QASM_EMIT(c, QASM_INDEX, .count = row->size, .step = row->step, .name = array->name);
}

quern_status qn_compile_size_of_dimension(struct qasm_compiler *c, struct qasm_list arguments) {
    struct qasm_value constant;
    int64_t dimension;
    QN_REQUIRE(arguments.kinds == (1U << QASM_AN_ARRAY | 1U << QASM_A_NUMBER) &&
                   qn_take_constant(c, &constant) && constant.type < QASM_LONG,
               "'sizeof' takes an array, and then the number of a dimension as a constant");
    QN_TRY(qn_value_whole(&constant, "a dimension", &dimension));
    if (dimension == 0)
        return QASM_EMIT(c, QASM_UNARY, .variant = QASM_SIZEOF);
    uint32_t inner = arguments.inner;
    for (int64_t k = 1; k < dimension && inner; k++)
        inner = c->dimensions.at[inner - 1].inner;
    QN_REQUIRE(dimension > 0 && inner, "the array has no such dimension; they count from 0");
    QN_TRY(qn_emit_drop(c, 1));
    return qn_emit_push(c, qn_int(c->dimensions.at[inner - 1].size));
}
