/* Scopes, and the declarations of qubits, variables and aliases. Gates have names of their own, so a
 * register may be called x or s. */
#include "workloads/sim/qasm/compiler.h"

#include "support/bits.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

uint32_t qn_open_scope(struct qasm_compiler *c) {
    const uint32_t outer = c->scope;
    c->scope = (uint32_t)c->symbols.count;
    c->depth++;
    return outer;
}

void qn_close_scope(struct qasm_compiler *c, uint32_t outer_scope) {
    while (c->symbols.count > c->scope) {
        const struct qasm_symbol *symbol = &c->symbols.at[--c->symbols.count];
        c->circuit->names.entries.at[symbol->operand.name].symbol = symbol->shadowed;
    }
    c->scope = outer_scope;
    c->depth--;
}

const struct qasm_symbol *qn_find_symbol(const struct qasm_compiler *c, uint32_t name) {
    const uint32_t symbol = c->circuit->names.entries.at[name].symbol;
    return symbol ? &c->symbols.at[symbol - 1] : NULL;
}

quern_status qn_declare(struct qasm_compiler *c, uint32_t name, struct qasm_symbol symbol) {
    struct qasm_entry *entry = &c->circuit->names.entries.at[name];
    QN_REQUIRE(entry->symbol <= c->scope, "'%s' is already declared", qn_name(c, name));
    symbol.operand.name = name;
    symbol.shadowed = entry->symbol;
    QN_TRY(QN_APPEND(c->symbols, symbol));
    entry->symbol = (uint32_t)c->symbols.count;
    return QUERN_OK;
}

static struct qasm_symbol constant_symbol(struct qasm_value value) {
    return (struct qasm_symbol){.operand = {.kind = QASM_A_NUMBER, .fixed = true}, .value = value};
}

/* They lie outside the global scope, so a program may give their names other meanings. */
quern_status qn_declare_constants(struct qasm_compiler *c) {
    static const struct {
        const char *name;
        double value;
    } constants[] = {{"pi", QASM_PI},    {"π", QASM_PI}, {"tau", 2 * QASM_PI},
                     {"τ", 2 * QASM_PI}, {"euler", M_E}, {"ℇ", M_E}};
    for (size_t i = 0; i < QN_COUNT(constants); i++) {
        uint32_t name;
        QN_TRY(qn_table_enter(&c->circuit->names, constants[i].name, strlen(constants[i].name), &name));
        QN_TRY(qn_declare(c, name, constant_symbol(qn_float(constants[i].value))));
    }
    c->scope = (uint32_t)c->symbols.count;
    return QUERN_OK;
}

quern_status qn_require_global(const struct qasm_compiler *c, const char *what) {
    QN_REQUIRE(!c->depth, "%s must stand outside all blocks, loops and definitions", what);
    return QUERN_OK;
}

quern_status qn_require_outside_gate(const struct qasm_compiler *c, const char *what) {
    QN_REQUIRE(!c->gate_scope, "%s cannot be used in a gate's body", what);
    return QUERN_OK;
}

quern_status qn_compile_size(struct qasm_compiler *c, int64_t *size) {
    struct qasm_value value;
    QN_REQUIRE(qn_take_constant(c, &value), "a size must be a constant; declare its variables const");
    QN_REQUIRE(value.type != QASM_LONG, "a size is too large");
    QN_TRY(qn_value_whole(&value, "a size", size));
    QN_REQUIRE(*size >= 0, "a size cannot be negative");
    return QUERN_OK;
}

quern_status qn_compile_type(enum qasm_type kind, int64_t size, struct qasm_value *type) {
    *type = (struct qasm_value){.type = kind, .count = size < 0 ? 0 : (uint32_t)size};
    if (kind == QASM_QUBITS || kind == QASM_WORD) {
        QN_REQUIRE(kind == QASM_WORD || size <= QASM_MAX_QUBITS,
                   "too many qubits: %" PRId64 " are declared, and the limit is %d", size, QASM_MAX_QUBITS);
        QN_REQUIRE(size <= QASM_MAX_BITS, "too many bits: the limit is %d", QASM_MAX_BITS);
        type->single = size < 0;
        type->count += type->single;
        return QUERN_OK;
    }
    QN_REQUIRE(size != 0 && size <= 64, "a width of %" PRId64 " is not supported; numbers have 1 to 64 bits",
               size);
    return QUERN_OK;
}

quern_status qn_declare_qubits(struct qasm_compiler *c, uint32_t name, int64_t size) {
    quern_circuit_info *info = &c->circuit->info;
    struct qasm_value type, all;
    QN_TRY(qn_require_global(c, "a declaration of qubits"));
    QN_REQUIRE(!c->has_physical_qubits, "declared qubits cannot be mixed with physical ones");
    QN_TRY(qn_compile_type(QASM_QUBITS, size, &type));
    QN_TRY(qn_compile_type(QASM_QUBITS, info->qubits + type.count, &all));
    const struct qasm_value qubits = qn_reference(QASM_QUBITS, info->qubits, type.count, type.single);
    if (info->qubits <= QUERN_SIM_MAX_QUBITS && all.count > QUERN_SIM_MAX_QUBITS) {
        c->circuit->places.wide_file = c->file;
        c->circuit->places.wide_line = c->line;
    }
    info->qubits = all.count;
    return qn_declare(
        c, name,
        (struct qasm_symbol){.operand = {.kind = QASM_SOME_QUBITS, .most = type.count}, .value = qubits});
}

quern_status qn_make_variable(struct qasm_compiler *c, struct qasm_value type, struct qasm_symbol *symbol) {
    quern_circuit *circuit = c->circuit;
    *symbol = (struct qasm_symbol){.operand = {.kind = QASM_A_VARIABLE, .most = type.count}, .type = type};
    if (type.type == QASM_WORD) {
        QN_TRY(qn_require_outside_gate(c, "bits"));
        QN_REQUIRE(circuit->bits + type.count <= QASM_MAX_BITS, "too many bits: the limit is %d",
                   QASM_MAX_BITS);
        symbol->operand.kind = QASM_SOME_BITS;
        symbol->value = qn_reference(QASM_BITS, circuit->bits, type.count, type.single);
        circuit->bits += type.count;
        return QUERN_OK;
    }
    if (type.type == QASM_QUBITS) {
        symbol->operand.kind = QASM_SOME_QUBITS;
        symbol->in_slot = true;
    }
    symbol->value = qn_reference(QASM_SLOTS, 0, 1, true);
    return qn_take_cells(&circuit->slots, 1, &symbol->value.first);
}

quern_status qn_initialise(struct qasm_compiler *c, const struct qasm_symbol *symbol,
                           struct qasm_operand value) {
    if (symbol->operand.kind == QASM_SOME_BITS) {
        c->circuit->code.count -= value.lazy;
        value.lazy = false;
        QN_TRY(qn_emit_push(c, symbol->value));
        QN_TRY(QASM_EMIT(c, QASM_EXCHANGE));
        return qn_compile_store(c, symbol->operand, value);
    }
    QN_TRY(qn_compile_read(c, &value));
    QN_TRY(qn_require_number(c, value));
    if (symbol->type.type != QASM_NONE)
        QN_TRY(qn_compile_cast(c, symbol->type));
    return QASM_EMIT(c, QASM_SET, .slot = symbol->value.first);
}

quern_status qn_declare_variable(struct qasm_compiler *c, struct qasm_value type, uint32_t name,
                                 const struct qasm_operand *value, bool constant) {
    if (constant && type.count <= 64 && qn_are_constant(c, 1, NULL)) {
        struct qasm_value known;
        QN_TRY(qn_require_number(c, *value));
        QN_TRY(qn_compile_cast(c, type));
        if (qn_take_constant(c, &known))
            return qn_declare(c, name, constant_symbol(known));
    }
    struct qasm_symbol symbol;
    QN_TRY(qn_make_variable(c, type, &symbol));
    const bool is_register = type.type == QASM_WORD && !c->depth && !constant;
    if (is_register)
        QN_TRY(QN_APPEND(c->circuit->registers,
                         ((struct qasm_register){name, symbol.value.first, symbol.value.count})));
    if (value) {
        QN_TRY(qn_initialise(c, &symbol, *value));
    } else if (!is_register) {
        QN_TRY(qn_emit_push(c, qn_int(0)));
        QN_TRY(qn_initialise(c, &symbol, (struct qasm_operand){.kind = QASM_A_NUMBER}));
    }
    symbol.operand.fixed = constant;
    return qn_declare(c, name, symbol);
}

quern_status qn_declare_alias(struct qasm_compiler *c, uint32_t name, struct qasm_operand reference) {
    QN_REQUIRE(reference.kind >= QASM_AN_ARRAY, "'let' names qubits, bits or part of an array");
    QN_TRY(qn_end_join(c, &reference));
    struct qasm_symbol symbol = {.operand = reference};
    if (!qn_take_constant(c, &symbol.value)) {
        symbol.in_slot = true;
        QN_TRY(qn_take_cells(&c->circuit->slots, 1, &symbol.value.first));
        QN_TRY(QASM_EMIT(c, QASM_SET, .slot = symbol.value.first));
    }
    return qn_declare(c, name, symbol);
}
