/* Compiles branches and loops to jumps. */
#include "workloads/sim/qasm/compiler.h"

quern_status qn_begin_if(struct qasm_compiler *c, struct qasm_frame *frame) {
    QN_TRY(qn_compile_truth(c, false));
    *frame = (struct qasm_frame){.decided = qn_are_constant(c, 1, NULL), .outer_scope = qn_open_scope(c)};
    c->maybe_dead += frame->decided;
    return qn_emit_jump(c, QASM_JUMP_UNLESS, &frame->exits);
}

quern_status qn_begin_else(struct qasm_compiler *c, struct qasm_frame *frame) {
    uint32_t exits = 0;
    QN_TRY(qn_emit_jump(c, QASM_JUMP, &exits));
    qn_emit_label(c, frame->exits);
    frame->exits = exits;
    qn_close_scope(c, frame->outer_scope);
    qn_open_scope(c);
    return QUERN_OK;
}

void qn_end_if(struct qasm_compiler *c, const struct qasm_frame *frame) {
    qn_close_scope(c, frame->outer_scope);
    qn_emit_label(c, frame->exits);
    c->maybe_dead -= frame->decided;
}

static void begin_loop(struct qasm_compiler *c, struct qasm_frame *frame) {
    frame->start = qn_emit_label(c, 0);
    frame->outer_scope = qn_open_scope(c);
    frame->outer_loop = c->loop;
    c->loop = (struct qasm_loop){.open = true};
}

quern_status qn_begin_while(struct qasm_compiler *c, struct qasm_frame *frame) {
    *frame = (struct qasm_frame){0};
    QN_TRY(qn_take_cells(&c->circuit->slots, 1, &frame->slot));
    begin_loop(c, frame);
    return QASM_EMIT(c, QASM_WHILE, .slot = frame->slot);
}

quern_status qn_test_while(struct qasm_compiler *c) {
    QN_TRY(qn_compile_truth(c, false));
    return qn_emit_jump(c, QASM_JUMP_UNLESS, &c->loop.breaks);
}

quern_status qn_begin_for(struct qasm_compiler *c, struct qasm_value type, uint32_t name,
                          enum qasm_kind source, struct qasm_frame *frame) {
    *frame = (struct qasm_frame){0};
    QN_TRY(qn_take_cells(&c->circuit->slots, 3, &frame->slot));
    QN_TRY(QASM_EMIT(c, QASM_FOR, .variant = source == QASM_A_NUMBER, .slot = frame->slot));
    begin_loop(c, frame);
    QN_TRY(qn_emit_jump(c, QASM_NEXT, &c->loop.breaks));
    qn_last(c, 1)->slot = frame->slot;
    struct qasm_operand element = {.kind = source == QASM_AN_ARRAY ? QASM_A_VARIABLE : source};
    QN_TRY(qn_compile_read(c, &element));
    return qn_declare_variable(c, type, name, &element, false);
}

quern_status qn_end_loop(struct qasm_compiler *c, const struct qasm_frame *frame) {
    const bool is_while = c->circuit->code.at[frame->start].opcode == QASM_WHILE;
    qn_emit_label(c, c->loop.continues);
    QN_TRY(QASM_EMIT(c, is_while ? QASM_REPEAT : QASM_JUMP, .slot = frame->slot, .target = frame->start));
    qn_emit_label(c, c->loop.breaks);
    c->loop = frame->outer_loop;
    qn_close_scope(c, frame->outer_scope);
    return QUERN_OK;
}

quern_status qn_compile_break(struct qasm_compiler *c, bool continues) {
    QN_REQUIRE(c->loop.open, "'%s' stands outside any loop", continues ? "continue" : "break");
    return qn_emit_jump(c, QASM_JUMP, continues ? &c->loop.continues : &c->loop.breaks);
}

quern_status qn_begin_switch(struct qasm_compiler *c, struct qasm_frame *frame) {
    *frame = (struct qasm_frame){0};
    QN_TRY(qn_take_cells(&c->circuit->slots, 1, &frame->slot));
    return QASM_EMIT(c, QASM_SET, .slot = frame->slot);
}

/* Until the case ends, frame->start is the jump that passes over it. */
quern_status qn_begin_case(struct qasm_compiler *c, struct qasm_frame *frame, uint32_t labels) {
    for (uint32_t i = 0; i < labels; i++) {
        if (i)
            QN_TRY(QASM_EMIT(c, QASM_EXCHANGE));
        QN_TRY(QASM_EMIT(c, QASM_LOAD, .slot = frame->slot));
        QN_TRY(QASM_EMIT(c, QASM_BINARY, .variant = QASM_EQUAL));
        if (i)
            QN_TRY(QASM_EMIT(c, QASM_BINARY, .variant = QASM_OR));
    }
    frame->start = 0;
    return qn_emit_jump(c, QASM_JUMP_UNLESS, &frame->start);
}

quern_status qn_end_case(struct qasm_compiler *c, struct qasm_frame *frame) {
    QN_TRY(qn_emit_jump(c, QASM_JUMP, &frame->exits));
    qn_emit_label(c, frame->start);
    return QUERN_OK;
}

void qn_begin_durationof(struct qasm_compiler *c, struct qasm_frame *frame) {
    *frame = (struct qasm_frame){.label = (uint32_t)c->label,
                                 .outer_loop = c->loop,
                                 .measures = c->circuit->info.measures,
                                 .computes_qubits = c->circuit->computes_qubits};
    frame->start = qn_emit_label(c, 0);
    c->loop = (struct qasm_loop){0};
    c->maybe_dead++;
}

quern_status qn_end_durationof(struct qasm_compiler *c, const struct qasm_frame *frame) {
    c->maybe_dead--;
    c->loop = frame->outer_loop;
    c->label = frame->label;
    c->circuit->code.count = frame->start;
    c->circuit->info.measures = frame->measures;
    c->circuit->computes_qubits = frame->computes_qubits;
    return qn_emit_push(c, qn_float(0));
}
