/* Numbers as they are written, whatever the locale. */
#include "workloads/sim/qasm/compiler.h"

#include "support/bits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint32_t digit_value(char digit) {
    return (uint32_t)(digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
}

/* Reads digits into the free room of the circuit's limbs, which is zero past the `*bits` that they need. */
static quern_status read_digits(quern_circuit *circuit, const char *digits, unsigned base, uint32_t *bits) {
    const size_t length = strlen(digits), room = length / 8 + 2;
    QN_REQUIRE(length <= QASM_MAX_DIGITS, "a number has more than %d digits", QASM_MAX_DIGITS);
    QN_TRY(QN_RESERVE(circuit->limbs, room));
    uint32_t *limbs = memset(circuit->limbs.at + circuit->limbs.count, 0, room * sizeof *limbs), used = 0;
    while (*digits) {
        uint64_t scale = 1, carry = 0;
        for (; *digits && scale * base <= UINT32_MAX; digits++)
            if (*digits != '_') {
                carry = carry * base + digit_value(*digits);
                scale *= base;
            }
        for (uint32_t i = 0; i < used; i++, carry >>= 32) {
            carry += limbs[i] * scale;
            limbs[i] = (uint32_t)carry;
        }
        if (carry)
            limbs[used++] = (uint32_t)carry;
    }
    *bits = used ? 32 * (used - 1) + qn_log2(limbs[used - 1]) + 1 : 0;
    return QUERN_OK;
}

/* The number that was just read. A long one stays among the limbs. */
static struct qasm_value keep_digits(quern_circuit *circuit, uint32_t bits) {
    const uint32_t first = (uint32_t)circuit->limbs.count, *limbs = circuit->limbs.at + first;
    if (bits <= 64)
        return (struct qasm_value){.type = bits == 64 ? QASM_UINT : QASM_INT,
                                   .word = (uint64_t)limbs[1] << 32 | limbs[0]};
    circuit->limbs.count += qn_divide_up(bits, 32);
    return qn_reference(QASM_LONG, first, bits, false);
}

quern_status qn_literal_integer(struct qasm_compiler *c, const char *digits, unsigned base,
                                struct qasm_value *value) {
    uint32_t bits;
    QN_TRY(read_digits(c->circuit, digits, base, &bits));
    *value = keep_digits(c->circuit, bits);
    return QUERN_OK;
}

quern_status qn_literal_bits(struct qasm_compiler *c, const char *digits, struct qasm_value *value) {
    uint32_t width = 0, bits;
    for (const char *digit = digits; *digit; digit++)
        width += *digit != '_';
    QN_REQUIRE(width && !digits[strspn(digits, "01_")], "a string in an expression must be of 0s and 1s");
    QN_TRY(read_digits(c->circuit, digits, 2, &bits));
    *value = keep_digits(c->circuit, width);
    value->type = width <= 64 ? QASM_WORD : QASM_LONG;
    value->count = width;
    return QUERN_OK;
}

quern_status qn_literal_real(const struct qasm_compiler *c, char *text, struct qasm_value *value) {
    char *end = text;
    for (const char *from = text; *from; from++)
        if (*from != '_' && *from != ' ' && *from != '\t')
            *end++ = *from;
    *end = '\0';
    const double number = strtod_l(text, &end, c->c_locale);
    QN_REQUIRE(isfinite(number), "the number is too large");
    /* Time has no effect here, so any length will do for a device's tick: dt is a nanosecond. */
    double unit = 1e-6;
    if (!*end || *end == 's')
        unit = 1;
    else if (*end == 'm')
        unit = 1e-3;
    else if (*end == 'n' || *end == 'd')
        unit = 1e-9;
    *value = qn_float(number * unit);
    return QUERN_OK;
}
