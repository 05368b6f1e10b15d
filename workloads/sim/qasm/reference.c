/* Indices, slices and broadcasts over registers, arrays and the bits of a number. */
#include "workloads/sim/qasm/value.h"

#include "quern/sim.h"
#include "support/bits.h"

#include <inttypes.h>

quern_status qn_value_position(const struct qasm_value *index, uint32_t count, const char *name,
                               uint32_t *position) {
    int64_t number;
    QN_TRY(qn_value_whole(index, "an index", &number));
    QN_REQUIRE(number >= -(int64_t)count && number < count,
               "index %" PRId64 " is out of range for '%s', which has size %u", number, name, count);
    *position = (uint32_t)(number < 0 ? number + count : number);
    return QUERN_OK;
}

quern_status qn_value_range_length(int64_t start, int64_t step, int64_t stop, uint64_t *length) {
    QN_REQUIRE(step != 0, "a range cannot have a step of 0");
    const uint64_t sign = step < 0 ? UINT64_MAX : 1;
    const uint64_t steps = sign * ((uint64_t)stop - (uint64_t)start) / (sign * (uint64_t)step);
    *length = (step < 0 ? stop > start : stop < start) ? 0 : steps + (steps < UINT64_MAX);
    return QUERN_OK;
}

static quern_status size_of(const struct qasm_value *value, const char *name, uint32_t *size) {
    const bool has_bits = value->type >= QASM_INT && value->type <= QASM_ANGLE;
    QN_REQUIRE(has_bits || (value->type >= QASM_QUBITS && value->type <= QASM_SLOTS),
               "'%s' cannot be indexed", name);
    *size = has_bits && !value->count ? 64 : value->count;
    return QUERN_OK;
}

/* Narrows a value to `count` of its elements. */
static void narrow(struct qasm_value *value, uint32_t start, int32_t step, uint32_t count) {
    if (value->type >= QASM_QUBITS) {
        value->first += start * (uint32_t)value->step;
        value->step *= step;
        value->count = count;
        return;
    }
    uint64_t word = 0;
    for (uint32_t k = 0; k < count; k++)
        word |= (value->word >> (start + k * (uint32_t)step) & 1) << k;
    *value = (struct qasm_value){.type = QASM_WORD, .count = count, .word = word};
}

quern_status qn_value_index(struct qasm_value *value, const struct qasm_value *index, const char *name) {
    uint32_t size, position;
    if (value->type == QASM_SLOTS && value->single) {
        /* The variable's own width is checked when the bit is used. */
        QN_TRY(qn_value_position(index, 64, name, &position));
        const bool from_end = index->type == QASM_INT && (int64_t)index->word < 0;
        value->type = QASM_DIGIT;
        value->step = (int32_t)position - (from_end ? 64 : 0);
        return QUERN_OK;
    }
    QN_TRY(size_of(value, name, &size));
    QN_TRY(qn_value_position(index, size, name, &position));
    narrow(value, position, 1, 1);
    value->single = true;
    return QUERN_OK;
}

quern_status qn_value_slice(struct qasm_value *value, const struct qasm_value *range, const char *name) {
    QN_REQUIRE(value->type != QASM_SLOTS || !value->single,
               "slices of the variable '%s' are not supported; assign it to a bit register first", name);
    uint32_t size;
    int64_t step;
    QN_TRY(size_of(value, name, &size));
    QN_TRY(qn_value_whole(&range[1], "a step", &step));
    uint32_t start = step < 0 ? size - 1 : 0, stop = step < 0 ? 0 : size - 1;
    if (range[0].type != QASM_NONE)
        QN_TRY(qn_value_position(&range[0], size, name, &start));
    if (range[2].type != QASM_NONE)
        QN_TRY(qn_value_position(&range[2], size, name, &stop));
    uint64_t length;
    QN_TRY(qn_value_range_length(start, step, stop, &length));
    QN_REQUIRE(size && length, "the slice of '%s' is empty", name);
    narrow(value, start, length > 1 ? (int32_t)step : 1, (uint32_t)length);
    value->single = false;
    return QUERN_OK;
}

quern_status qn_value_pair_measurement(uint32_t qubits, uint32_t bits) {
    QN_REQUIRE(qubits == bits, "a measurement needs as many bits as qubits, not %u for %u", bits, qubits);
    return QUERN_OK;
}

quern_status qn_value_broadcast(const struct qasm_value *operands, unsigned count, const uint32_t *lists,
                                uint32_t *repeats) {
    bool sized = false;
    *repeats = 1;
    for (unsigned i = 0; i < count; i++) {
        if (operands[i].single)
            continue;
        QN_REQUIRE(!sized || operands[i].count == *repeats,
                   "a gate cannot pair registers of different sizes, %u and %u", *repeats, operands[i].count);
        *repeats = operands[i].count;
        sized = true;
    }
    QN_REQUIRE(count < 2 || *repeats <= QUERN_SIM_MAX_QUBITS,
               "too many qubits: gates touch more than the limit of %d", QUERN_SIM_MAX_QUBITS);
    for (uint32_t k = 0; k < *repeats && count > 1; k++) {
        uint64_t seen = 0; /* modulo 64, which spares nearly all comparisons */
        for (unsigned i = 0; i < count; i++) {
            const uint32_t qubit = qn_operand_in_turn(&operands[i], k, lists);
            for (unsigned j = 0; j < i && (seen & qn_bit(qubit)); j++)
                QN_REQUIRE(qn_operand_in_turn(&operands[j], k, lists) != qubit,
                           "operand %u repeats an earlier one: a gate's qubits must differ", i + 1);
            seen |= qn_bit(qubit);
        }
    }
    return QUERN_OK;
}
