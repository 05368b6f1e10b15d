/* The gates of the two languages, of qelib1.inc as Qiskit extends it, and of stdgates.inc. Exporters mix the
 * two libraries, so either brings the names of both; they differ in the global phase of u2 and u3. */
#include "workloads/sim/qasm/library.h"

#include <math.h>
#include <string.h>

enum form {
    FLIP, /* these four are kinds of operation; the rest become matrices */
    SWAP,
    PHASE,  /* where its targets, if any, are 1 */
    PARITY, /* exp(-i angle/2 Z...Z) */
    IDENTITY,
    RX,
    RY,
    RXX,
    Y,
    H,
    SX,
    SXDG,
    EULER,          /* Qiskit's U, with a real first entry; a fourth parameter is a global phase */
    EULER_SPECIAL,  /* OpenQASM 2's U, with determinant 1 */
    EULER_PERIODIC, /* OpenQASM 3's U, of period 2 pi in theta */
    RCCX,           /* on the second target: Z where the first is 0, Y where it is 1 */
    RC3X,           /* likewise, iZ and iY */
};

const struct qasm_library_gate qn_library_gates[] = {
    {"U", QASM_LANGUAGE_2, 3, 0, 1, EULER_SPECIAL, 0},
    {"U", QASM_LANGUAGE_3, 3, 0, 1, EULER_PERIODIC, 0},
    {"gphase", QASM_LANGUAGE_3, 1, 0, 0, PHASE, 0},
    {"CX", QASM_LANGUAGE_2 | QASM_INCLUDED, 0, 1, 1, FLIP, 0},
    {"u2", QASM_QELIB1, 2, 0, 1, EULER, 0},
    {"u3", QASM_QELIB1, 3, 0, 1, EULER, 0},
    {"u2", QASM_STDGATES, 2, 0, 1, EULER_SPECIAL, 0},
    {"u3", QASM_STDGATES, 3, 0, 1, EULER_SPECIAL, 0},
    {"u", QASM_INCLUDED, 3, 0, 1, EULER, 0},
    {"cu3", QASM_INCLUDED, 3, 1, 1, EULER, 0},
    {"cu", QASM_INCLUDED, 4, 1, 1, EULER, 0},
    {"id", QASM_INCLUDED, 0, 0, 1, IDENTITY, 0},
    {"u0", QASM_INCLUDED, 1, 0, 1, IDENTITY, 0},
    {"delay", QASM_INCLUDED, 1, 0, 1, IDENTITY, 0},
    {"x", QASM_INCLUDED, 0, 0, 1, FLIP, 0},
    {"cx", QASM_INCLUDED, 0, 1, 1, FLIP, 0},
    {"ccx", QASM_INCLUDED, 0, 2, 1, FLIP, 0},
    {"c3x", QASM_INCLUDED, 0, 3, 1, FLIP, 0},
    {"c4x", QASM_INCLUDED, 0, 4, 1, FLIP, 0},
    {"y", QASM_INCLUDED, 0, 0, 1, Y, 0},
    {"cy", QASM_INCLUDED, 0, 1, 1, Y, 0},
    {"z", QASM_INCLUDED, 0, 0, 1, PHASE, QASM_PI},
    {"cz", QASM_INCLUDED, 0, 1, 1, PHASE, QASM_PI},
    {"s", QASM_INCLUDED, 0, 0, 1, PHASE, QASM_PI / 2},
    {"sdg", QASM_INCLUDED, 0, 0, 1, PHASE, -QASM_PI / 2},
    {"t", QASM_INCLUDED, 0, 0, 1, PHASE, QASM_PI / 4},
    {"tdg", QASM_INCLUDED, 0, 0, 1, PHASE, -QASM_PI / 4},
    {"p", QASM_INCLUDED, 1, 0, 1, PHASE, 0},
    {"u1", QASM_INCLUDED, 1, 0, 1, PHASE, 0},
    {"phase", QASM_INCLUDED, 1, 0, 1, PHASE, 0},
    {"cp", QASM_INCLUDED, 1, 1, 1, PHASE, 0},
    {"cu1", QASM_INCLUDED, 1, 1, 1, PHASE, 0},
    {"cphase", QASM_INCLUDED, 1, 1, 1, PHASE, 0},
    {"h", QASM_INCLUDED, 0, 0, 1, H, 0},
    {"ch", QASM_INCLUDED, 0, 1, 1, H, 0},
    {"sx", QASM_INCLUDED, 0, 0, 1, SX, 0},
    {"csx", QASM_INCLUDED, 0, 1, 1, SX, 0},
    {"c3sqrtx", QASM_INCLUDED, 0, 3, 1, SX, 0},
    {"sxdg", QASM_INCLUDED, 0, 0, 1, SXDG, 0},
    {"rx", QASM_INCLUDED, 1, 0, 1, RX, 0},
    {"crx", QASM_INCLUDED, 1, 1, 1, RX, 0},
    {"ry", QASM_INCLUDED, 1, 0, 1, RY, 0},
    {"cry", QASM_INCLUDED, 1, 1, 1, RY, 0},
    {"rz", QASM_INCLUDED, 1, 0, 1, PARITY, 0},
    {"crz", QASM_INCLUDED, 1, 1, 1, PARITY, 0},
    {"rzz", QASM_INCLUDED, 1, 0, 2, PARITY, 0},
    {"rxx", QASM_INCLUDED, 1, 0, 2, RXX, 0},
    {"swap", QASM_INCLUDED, 0, 0, 2, SWAP, 0},
    {"cswap", QASM_INCLUDED, 0, 1, 2, SWAP, 0},
    {"rccx", QASM_INCLUDED, 0, 1, 2, RCCX, 0},
    {"rc3x", QASM_INCLUDED, 0, 2, 2, RC3X, 0},
    {0},
};

unsigned qn_library_length(const struct qasm_library_gate *gate) {
    return gate->form == IDENTITY ? 0 : 1 + (gate->form >= RCCX);
}

static void set(double complex *matrix, double complex factor, double complex a, double complex b,
                double complex c, double complex d) {
    matrix[0] = factor * a;
    matrix[1] = factor * b;
    matrix[2] = factor * c;
    matrix[3] = factor * d;
}

static void set_euler(double complex *matrix, const struct qasm_library_gate *gate,
                      const double *parameters) {
    const bool has_theta = gate->parameters > 2;
    const double theta = has_theta ? parameters[0] : QASM_PI / 2;
    const double phi = parameters[has_theta], lambda = parameters[has_theta + 1];
    double phase = gate->parameters == 4 ? parameters[3] : 0;
    if (gate->form != EULER)
        phase = gate->form == EULER_PERIODIC ? theta / 2 : -phi / 2 - lambda / 2;
    const double c = cos(theta / 2), s = sin(theta / 2);
    const double complex after = cexp(I * phi), before = cexp(I * lambda);
    set(matrix, cexp(I * phase), c, -before * s, after * s, after * before * c);
}

static void set_matrix(double complex *matrix, const struct qasm_library_gate *gate, unsigned part,
                       const double *parameters) {
    const double half = gate->parameters ? parameters[0] / 2 : 0;
    switch (gate->form) {
    case RX:
        set(matrix, 1, cos(half), -I * sin(half), -I * sin(half), cos(half));
        break;
    case RY:
        set(matrix, 1, cos(half), -sin(half), sin(half), cos(half));
        break;
    case RXX:
        memset(matrix, 0, 16 * sizeof *matrix);
        for (size_t row = 0; row < 4; row++) {
            matrix[4 * row + row] = cos(half);
            matrix[4 * row + 3 - row] = -I * sin(half);
        }
        break;
    case Y:
        set(matrix, 1, 0, -I, I, 0);
        break;
    case H:
        set(matrix, sqrt(0.5), 1, 1, 1, -1);
        break;
    case SX:
        set(matrix, 0.5, 1 + I, 1 - I, 1 - I, 1 + I);
        break;
    case SXDG:
        set(matrix, 0.5, 1 - I, 1 + I, 1 + I, 1 - I);
        break;
    case RCCX:
    case RC3X:
        if (part == 0)
            set(matrix, gate->form == RC3X ? I : 1, 1, 0, 0, -1);
        else
            set(matrix, gate->form == RC3X ? I : 1, 0, -I, I, 0);
        break;
    default:
        set_euler(matrix, gate, parameters);
    }
}

struct qasm_operation qn_library_operation(const struct qasm_library_gate *gate, unsigned part,
                                           const double *parameters, const uint8_t *targets,
                                           double complex *entries) {
    struct qasm_operation operation = {.kind = QASM_MATRIX, .count = gate->targets};
    memcpy(operation.targets, targets, gate->targets);
    if (gate->form <= PARITY) {
        static const uint8_t kinds[] = {
            [FLIP] = QASM_FLIP, [SWAP] = QASM_SWAP, [PHASE] = QASM_PHASE, [PARITY] = QASM_PARITY};
        operation.kind = kinds[gate->form];
        operation.angle = gate->parameters ? parameters[0] : gate->angle;
    } else {
        set_matrix(entries, gate, part, parameters);
    }
    if (gate->form >= RCCX) {
        *(part ? &operation.controls.ones : &operation.controls.zeros) = (uint64_t)1 << targets[0];
        operation.targets[0] = targets[1];
        operation.count = 1;
    }
    return operation;
}
