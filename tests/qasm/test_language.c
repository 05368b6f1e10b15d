/* The language, feature by feature, in programs whose one possible result is worked out from the
 * specification. */
#include "tests/qasm/circuits.h"

struct example {
    const char *text, *key;
};

static void check(void **state, const struct example *examples, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_always(*state, parse(examples[i].text), examples[i].key, examples[i].text);
}

static void operands_select_the_right_qubits(void **state) {
    static const struct example examples[] = {
        {V3 "qubit[5] q; x q[1:3];", "01110"},
        {V3 "qubit[5] q; x q[0:2:4];", "10101"},
        {V3 "qubit[5] q; x q[:1]; x q[-1];", "10011"},
        {V3 "qubit[5] q; x q[3:]; x q[:]; x q[-4:-4];", "00101"},
        {V3 "qubit[4] q; x q[0]; cx q[0:1], q[3:-1:2];", "1001"},
        {V3 "qubit[5] q; let r = q[:-1:]; x r[1:2][0];", "01000"},
        {V3 "qubit[5] q; x q[{4, 0,}];", "10001"},
        {V3 "qubit[2] a; qubit[3] b; let r = b[{2, 0}] ++ a; x r[0]; x r[1:][-1];", "10010"},
        {V3 "qubit[4] q; x q[0]; for int i in [0:1] { let p = q[i] ++ q[{i + 2}]; cx p[0], p[1]; }", "0101"},
        {V3 "qubit a; qubit[2] b; let r = {b[1], a}; x r[0];", "100"},
        {V3 "x $3; cx $3, $1; barrier $4;", "01010"},
        {V3 "qubit a; qubit b[2]; qreg c[1]; x a; cx a, b;", "0111"},
        {V3 "qubit[0] none; qubit q; x none; x q;", "1"},
        {V3 "qubit[3] q; bit[3] c; x q[0]; c[2:-1:0] = measure q;", "100"},
        {V3 "qubit[2] q; bit a; bit[2] b; let r = b[1] ++ a; x q[0]; measure q -> r;", "10 0"},
        {V3 "qubit[3] q; x q[0]; bit[3] c = measure q; c = c[2:-1:0];", "100"},
    };
    check(state, examples, QN_COUNT(examples));
}

static void definitions_and_modifiers_apply(void **state) {
    static const struct example examples[] = {
        {V3 "qubit[4] q; x q[0]; ctrl @ negctrl(2) @ x q[0], q[1], q[2], q[3];", "1001"},
        {V3 "qubit q; pow(2) @ sx q; pow(1/2) @ x q; pow(-0.5) @ x q;", "1"},
        {V3 "qubit q; h q; pow(2 ** 20) @ p(pi / 2 ** 20) q; h q;", "1"},
        {V3 "gate g(t) a { for int i in [1:4] rx(t / 4) a; } qubit q; g(pi) q;", "1"},
        {V3 "gate g a, b { h a; cx a, b; t b; } qubit[2] q; g q[0], q[1]; inv @ g q[0], q[1];", "00"},
        {V3 "gate minus a { gphase(pi); } qubit[2] q; h q[0]; ctrl @ minus q[0], q[1]; h q[0];", "01"},
        {V3 "gate swap a, b { x a; } qubit[2] q; swap q[0], q[1];", "01"},
        {"gate h a { U(pi, 0, 0) a; } include \"stdgates.inc\"; qubit q; h q;", "1"},
        {V3 "gate nothing a {} qubit q; pow(1e15) @ nothing q; pow(0.5) @ id q;", "0"},
        {V3 "def flip(qubit[2] r, int i) { x r[i]; } qubit[4] q; flip(q[2:3], 1); flip(q[{1, 0}], 0);",
         "1010"},
        {V3 "def read(qubit a) -> bit { return measure a; } qubit[2] q; x q[0];"
            "bit[2] c; c[0] = read(q[0]) ^ read(q[1]); c[1] = read(q[1]);",
         "01"},
        {V3 "def twice(int n) -> int { return 2 * n; } bit[4] c = twice(twice(1)) + twice(3);", "1010"},
        {V3 "def first(bit[4] b) -> int { for int i in [0:3] if (b[i]) return i; return -1; }"
            "bit[2] c = first(\"1100\");",
         "10"},
        {V3 "def set(bit b) { b = 1; } bit c; set(c);", "0"},
    };
    check(state, examples, QN_COUNT(examples));
}

#define GRID V3 "array[int, 2, 3] a = {{1, 2, 3}, {4, 5, 6,},}; "

static void arrays_have_several_dimensions(void **state) {
    static const struct example examples[] = {
        {GRID "bit[3] c = a[1, 0];", "100"},
        {GRID "bit[3] c = a[-1][-1];", "110"},
        {GRID "int i = 1; a[i, i + 1] += a[0, i]; bit[4] c = a[1, 2];", "1000"},
        {GRID "int n; for int k in a[1, 2:-2:0] n += k; bit[4] c = n;", "1010"},
        {GRID "let row = a[1]; row[0] = 7; let turned = a[1:-1:0]; bit[3] c = turned[0, 0];", "111"},
        {GRID "qubit[sizeof(a, 1)] q; x q[sizeof(a, 0)]; x q[sizeof(a[0]) - sizeof(a)];", "110"},
        {GRID "a[0, 0][2] = 1; bit[3] c = a[0, 0];", "101"},
        {V3 "array[uint, 2, 3, 4] a; for int i in [0:23] a[i / 12, i / 4 % 3, i % 4] = i;"
            "bit[5] c = a[1, 1][2] + sizeof(a, 2);",
         "10110"},
    };
    check(state, examples, QN_COUNT(examples));
}

#define FLIP "#pragma braket unitary([[0, -1im], [0 + 1.0 im, 0]]) "

static void exporters_names_yield_to_the_texts_own(void **state) {
    static const struct example examples[] = {
        {V3 "qubit[2] q; nop; nop q[0], q[1]; x q[0];", "01"},
        {V3 "gate nop a { x a; } qubit q; nop q;", "1"},
        {V3 "int nop = 1; qubit[2] q; nop q; x q[nop];", "10"},
        {V3 "def nop(qubit a) { x a; } qubit q; nop(q);", "1"},
        {V2 "gate iswap(t) a { rx(t) a; } gate ryy a { x a; } qreg q[2]; iswap(pi) q[0]; ryy q[1];", "11"},
        {"gate h a { U(pi, 0, 0) a; } qubit[2] q; h q[0]; cnot q[0], q[1];", "11"},
        {V3 "qubit[2] q; h q[0]; ctrl @ gphase(pi) q[0], q[1]; h q[0];", "01"},
        /* U(2 pi, 0, 0) is 1 in the specification, and -1 in Braket. */
        {"qubit[2] q; U(pi / 2, 0, pi) q[0]; ctrl @ U(tau, 0, 0) q[0], q[1]; U(pi / 2, 0, pi) q[0];", "00"},
        {"qubit[2] q; U(pi / 2, 0, pi) q[0]; ctrl @ U(tau, 0, 0) q[0], q[1]; h q[0];", "01"},
        {"qubit[2] q;\r\n" FLIP "q[1] // Y\r\n@note\r\nif (true) {\n" FLIP "q;\n}", "01"},
        {FLIP "$1", "10"},
        {V3 "qubit[2] q; delay[2 * durationof({ x q; bit c = measure q[0]; })] q; x q[1];", "10"},
        {V3 "const duration d = 5ns + durationof({ for int i in [0:3] { x $0; break; } }); x $1;", "10"},
        {V3 "qubit[8] q; pow(0.5) @ rxyizzxyx(pi) q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7];"
            "rxyizzxyx(pi / 2) q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7];",
         "11100011"},
    };
    check(state, examples, QN_COUNT(examples));
}

static void control_flow_follows_its_conditions(void **state) {
    static const struct example examples[] = {
        {V3 "qubit[4] q; for i in [3:-2:0] x q[i]; for int i in [1:0] x q;", "1010"},
        {V3 "qubit q; for float t in {pi / 4, 3 * pi / 4} rx(t) q;", "1"},
        {V3 "bit[3] c = \"101\"; int n; for bit b in c n += b; c = n;", "010"},
        {V3 "array[float, 3] t = {1, 2, pi - 2}; t[0] = 0; qubit q; for float a in t rx(a) q;", "1"},
        {V3 "array[int[8], 4] a; for int i in [0:sizeof(a) - 1] a[i] = i * i; bit[4] c = a[-1];", "1001"},
        {V3 "qubit[5] q; for int i in [0:4] { if (i == 1) continue; if (i == 3) break; x q[i]; }", "00101"},
        {V3 "qubit[4] q; int i; while (true) { i += 1; if (i < 2) continue; x q[i]; if (i > 2) break; }",
         "1100"},
        {V3 "qubit[3] q; for int i in [0:2] { for int j in [0:2] break; x q[i]; i = 9; }", "111"},
        {V3 "qubit[4] q; for int i in {7, 0, 5} switch (i) { case 0 { x q[0]; } case 1, 5, 6 { x q[1]; }"
            "case 2 { x q[2]; } default { x q[3]; } }",
         "1011"},
        {V3 "qubit[3] q; int n = 2; if (n == 1) x q[0]; else if (n == 2) x q[1]; else x q[2];", "010"},
        {V3 "qubit[2] q; x q[0]; if (true) end; x q[1];", "01"},
        {V3 "const int n = 2; qubit[n] q; if (n > 2) x q[2]; else x q[1]; if (n > 2 && 1 / (n - 2) > 0) x q;",
         "10"},
        {V3 "qubit q; int i = 5; bit[2] c; if (i < 2 && c[i] || i == 5 || c[i]) x q; c[0] = measure q;",
         "01"},
        {V3 "qubit[2] q; int i = 1; { int i = 0; x q[i]; } x q[i];", "11"},
        {V3 "qubit q; for int i in [0:1] { bit b; if (!b) x q; b = 1; }", "0"},
        {V3 "qubit q; duration d = 10 ns; stretch s; delay[2 * d + s] q; box [1.5µs] { x q; } barrier;", "1"},
    };
    check(state, examples, QN_COUNT(examples));
}

static void measurements_steer_the_rest(void **state) {
    static const struct example examples[] = {
        {V3 "qubit q; bit c; h q; c = measure q; if (c) x q; c = measure q;", "0"},
        {V3 "qubit[2] q; bit[2] c; h q; reset q; x q[1]; c = measure q;", "10"},
        {V3 "qubit q; bit c; while (!c) { reset q; h q; c = measure q; }", "1"},
        {V3 "qubit[2] q; bit[2] c; x q[0]; c[0] = measure q[0]; x q[0]; c[1] = measure q[0];", "01"},
        {V3 "qubit[2] q; bit c; h q[0]; c = measure q[0]; c = measure q[1];", "0"},
        {V3 "qubit[4] q; x q[1]; bit[2] c = measure q[0:1]; x q[c]; bit d = measure q[2];", "1 10"},
        {V3 "qubit q; x q; uint[3] n; measure q -> n[1]; bool b = measure q; n += b; bit[3] c = n;", "011"},
        {V3 "qubit q; x q; bit c = measure q; bit[2] d = 2 / int(c);", "10 1"},
        {V3 "qubit q; bit[70] w; bit[70] v; x q; w[69] = measure q; v = w; bit[4] c;"
            "c[0] = w == v; c[1] = w > 0xFFFFFFFFFFFFFFFF; c[2] = !w; c[3] = w == 590295810358705651712;"
            "w = 0; v = 1;",
         "1011 0000000000000000000000000000000000000000000000000000000000000000000001 "
         "0000000000000000000000000000000000000000000000000000000000000000000000"},
        {V2 "qreg q[2]; creg c[2]; x q[1]; measure q -> c; if (c == 2) reset q; if (c == 2) measure q -> c;",
         "00"},
    };
    check(state, examples, QN_COUNT(examples));
}

static void version_2_keeps_its_own_rules(void **state) {
    static const struct example examples[] = {
        {V2 "qreg q[1]; rx(1/2 * 2 * pi) q;", "1"},
        {V2 "qreg q[1]; rx(2^-1^2 * 2 * pi) q;", "1"},
        {"include \"qelib1.inc\"; qreg q[1]; rx(pi * 4^(1/2) / 2) q;", "1"},
        {V2 "qreg input[1]; qreg ctrl[1]; creg bit[1]; gate inv(angle, tau) in { rx(angle + tau) in; }"
            "inv(pi, 0) input; cx input, ctrl; measure ctrl -> bit;",
         "1"},
        {V2 "opaque delay(t) a; opaque unused a, b; qreg x[1]; x x; delay(100) x;", "1"},
    };
    check(state, examples, QN_COUNT(examples));
}

static void text_reads_as_people_save_it(void **state) {
    static const struct example examples[] = {
        {"\xEF\xBB\xBF" V3 "qubit q; x q;", "1"},
        {"OPENQASM 3;\rinclude 'stdgates.inc';\r// comment\rqubit q;\rx q;", "1"},
        {V3 "// 量子 caf\xE9\n/* * / **/ qubit 量子; const float θ_1 = τ / 2; rx(θ_1) 量子; // end", "1"},
        {V3 "qubit\xC2\xA0q;\xE2\x80\x8B\tx q;;", "1"},
        {V3 "#pragma any ( text\nqubit q;\n@note \"more\npragma too\ninv\n@x q;", "1"},
        {"", ""},
    };
    check(state, examples, QN_COUNT(examples));
}

/* Most are the specification's own examples. */
static void expressions_have_their_specified_values(void **state) {
    static const char *const truths[][2] = {
        {"", "2 + 3 * 4 == 14 && 7 - 2 - 1 == 4 && 2 ** 3 ** 2 == 512 && -2 ** 2 == -4"},
        {"", "3 / 2 == 1 && -3 / 2 == -1 && 3 % 2 == 1 && 3.0 / 2 == 1.5 && 2 ** -1 == 0.5"},
        {"", "2 ** 70 == 2.0 ** 70 && (-1) ** 1001 == -1 && pow(2, 5) == 32 && mod(7, 4) == 3"},
        {"", "0xFf == 255 && 0b1_01 == 5 && 0o17 == 15 && 010 == 10 && 1_000 == 1e3 && .5 == 5.E-1"},
        {"", "18446744073709551615 > 0 && 18446744073709551616 > 18446744073709551615"},
        {"", "(1 | 2 ^ 3 & 1) == 3 && 1 << 2 + 1 == 8 && -8 >> 1 == -4 && 1 << 64 == 0 && ~5 == -6"},
        {"", "floor(1.5) == 1 && ceiling(1.5) == 2 && log(euler) == 1 && arccos(-1) == π && sqrt(9) == 3"},
        {"",
         "int(-1.9) == -1 && uint[4](-1) == 15 && int[4](15) == -1 && bool(0.5) && float[32](0.1) != 0.1"},
        {"bit[8] a = \"1000_1111\"; bit[8] b = \"01110000\";",
         "a << 1 == \"00011110\" && rotl(a, 2) == \"00111110\" && (a | b) == 255 && !(a & b) && ~a == b"},
        {"bit[2] c = 3;",
         "int[2](c) == 3 && int[2](c) == -1 && int[2](c) < 0 && int(c) == 3 && ~(c & 1) == 2"},
        {"uint[6] b = 37;",
         "popcount(b) == 3 && rotl(b, 3) == 44 && rotr(b, 1) == 50 && b[2] && !b[1] && b[-1]"},
        {"const uint[6] b = 37;", "b[0:2] == 5 && b[5] && sizeof(b) == 6"},
        {"int[4] i; i[3] = 1; uint[2] u = 3; u += 2; u <<= 1; u **= 2;", "i == -8 && u == 0"},
        {"angle[4] a = 7 * (pi / 8); angle[4] b = pi / 8; angle[4] c = 5 * (pi / 4); uint[4] two = 2;",
         "a + b == pi && b - a == c && bit[4](a / two) == 3 && two * c == pi / 2 && c / b == 10"},
        {"angle[4] a = 9 * (pi / 8); angle d = -pi / 2;",
         "a << 2 == pi / 2 && a >> 2 == pi / 4 && bit[4](-a) == 7 && d == 3 * pi / 2 && d + 0.0 > 4.7"},
        {"", "bit[8](angle[8](tau * (127. / 512.))) == \"01000000\" && 1us / 2us == 0.5"},
    };
    for (size_t i = 0; i < QN_COUNT(truths); i++) {
        char text[512];
        snprintf(text, sizeof text, "bit holds; { %s holds = %s; }", truths[i][0], truths[i][1]);
        assert_always(*state, parse(text), "1", text);
    }
}

static void inputs_take_numbers_and_expressions(void **state) {
    const char *text = V3 "input float theta; input int n; input bit[3] pattern; input bool on;"
                          "qubit[n] q; rx(theta) q[3]; for int i in [0:2] if (on && pattern[i]) x q[i];";
    const quern_qasm_input numbers[] = {
        {"n", 4, NULL}, {"theta", M_PI, NULL}, {"pattern", 6, NULL}, {"on", 1, NULL}};
    const quern_qasm_input texts[] = {
        {"n", 0, "2 + 3"}, {"theta", 0, "1/2 * tau"}, {"pattern", 0, "011"}, {"on", 0, "true"}};
    assert_always(*state, parse_with(text, &(quern_qasm_options){.inputs = numbers, .input_count = 4}),
                  "1110", text);
    assert_always(*state, parse_with(text, &(quern_qasm_options){.inputs = texts, .input_count = 4}), "01011",
                  text);
}

static void a_circuit_describes_itself(void **state) {
    (void)state;
    quern_circuit *circuit =
        parse(V3 "qubit[3] q; bit[2] a; output bit b; reset q; gate g p { h p; t p; } g q;\n"
                 "def read(qubit p) -> bit { bit m = measure p; return m; }\n"
                 "b = read(q[0]); id q; x q[1]; measure q[0] -> a[0];");
    const quern_circuit_info *info = quern_circuit_describe(circuit);
    assert_true(info->qubits == 3 && info->gates == 7 && info->measures && info->register_count == 2);
    assert_true(info->registers[0].bits == 2 && info->registers[1].bits == 1);
    assert_string_equal(info->registers[1].name, "b");
    assert_null(info->dynamic);
    quern_circuit_destroy(circuit);

    static const char *const dynamic[] = {"reset q;", "h q;", "if (c) {}"};
    for (size_t i = 0; i < QN_COUNT(dynamic); i++) {
        char text[128];
        snprintf(text, sizeof text, V3 "qubit q; h q; bit c = measure q;\n%s", dynamic[i]);
        circuit = parse(text);
        assert_string_equal(quern_circuit_describe(circuit)->dynamic, "test:3");
        quern_circuit_destroy(circuit);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_select_the_right_qubits),
        cmocka_unit_test(definitions_and_modifiers_apply),
        cmocka_unit_test(arrays_have_several_dimensions),
        cmocka_unit_test(exporters_names_yield_to_the_texts_own),
        cmocka_unit_test(control_flow_follows_its_conditions),
        cmocka_unit_test(measurements_steer_the_rest),
        cmocka_unit_test(version_2_keeps_its_own_rules),
        cmocka_unit_test(text_reads_as_people_save_it),
        cmocka_unit_test(expressions_have_their_specified_values),
        cmocka_unit_test(inputs_take_numbers_and_expressions),
        cmocka_unit_test(a_circuit_describes_itself),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
