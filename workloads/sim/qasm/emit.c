/* Appends instructions to a circuit, folding those whose operands are constants. */
#include "workloads/sim/qasm/compiler.h"

bool qn_are_constant(const struct qasm_compiler *c, size_t count, struct qasm_value *values) {
    if (c->label + count > c->circuit->code.count)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (qn_last(c, count)[i].opcode != QASM_PUSH)
            return false;
        if (values)
            values[i] = qn_last(c, count)[i].value;
    }
    return true;
}

bool qn_take_constant(struct qasm_compiler *c, struct qasm_value *value) {
    const bool constant = qn_are_constant(c, 1, value);
    c->circuit->code.count -= constant;
    return constant;
}

/* Does an instruction's work now if it can. */
static quern_status fold(struct qasm_compiler *c, const struct qasm_instruction *instruction, bool *folded) {
    struct qasm_value operands[4] = {{0}};
    if (instruction->opcode == QASM_EXCHANGE && qn_are_constant(c, 2, operands)) {
        qn_last(c, 2)->value = operands[1];
        qn_last(c, 1)->value = operands[0];
        *folded = true;
    }
    if (instruction->opcode > QASM_SLICE || !qn_are_constant(c, qn_arity(instruction->opcode), operands))
        return QUERN_OK;
    /* Only the machine compares long literals. */
    if (instruction->opcode == QASM_BINARY &&
        (operands[0].type == QASM_LONG || operands[1].type == QASM_LONG))
        return QUERN_OK;
    const quern_status status = qn_evaluate(c->circuit, instruction, operands);
    if (status != QUERN_OK)
        return c->maybe_dead ? QUERN_OK : status;
    c->circuit->code.count -= qn_arity(instruction->opcode) - 1;
    qn_last(c, 1)->value = operands[0];
    *folded = true;
    return QUERN_OK;
}

static inline quern_status append(struct qasm_compiler *c, struct qasm_instruction instruction) {
    QN_REQUIRE(c->circuit->code.count < QASM_MAX_INSTRUCTIONS,
               "the circuit is too long: it has more than %d operations and operands", QASM_MAX_INSTRUCTIONS);
    QN_TRY(QN_RESERVE(c->circuit->code, 1));
    struct qasm_instruction *added = &c->circuit->code.at[c->circuit->code.count++];
    *added = instruction;
    added->file = (uint16_t)c->file;
    added->line = c->line;
    return QUERN_OK;
}

quern_status qn_emit(struct qasm_compiler *c, struct qasm_instruction instruction) {
    bool folded = false;
    QN_TRY(fold(c, &instruction, &folded));
    return folded ? QUERN_OK : append(c, instruction);
}

quern_status qn_emit_push(struct qasm_compiler *c, struct qasm_value value) {
    return append(c, (struct qasm_instruction){.opcode = QASM_PUSH, .value = value});
}

quern_status qn_emit_drop(struct qasm_compiler *c, uint32_t count) {
    while (count && qn_take_constant(c, NULL))
        count--;
    return count ? QASM_EMIT(c, QASM_DROP, .count = count) : QUERN_OK;
}

quern_status qn_emit_jump(struct qasm_compiler *c, enum qasm_opcode opcode, uint32_t *chain) {
    QN_TRY(QASM_EMIT(c, opcode, .target = *chain));
    *chain = (uint32_t)c->circuit->code.count;
    return QUERN_OK;
}

uint32_t qn_emit_label(struct qasm_compiler *c, uint32_t chain) {
    c->label = c->circuit->code.count;
    while (chain) {
        struct qasm_instruction *jump = &c->circuit->code.at[chain - 1];
        chain = jump->target;
        jump->target = (uint32_t)c->label;
    }
    return (uint32_t)c->label;
}

quern_status qn_take_cells(uint32_t *used, uint64_t count, uint32_t *first) {
    QN_REQUIRE(count <= QASM_MAX_CELLS - *used, "the circuit has more than %d variables and listed elements",
               QASM_MAX_CELLS);
    *first = *used;
    *used += (uint32_t)count;
    return QUERN_OK;
}
