/* The device that "auto" takes for a circuit. The cases are far from the line: each took at least twice as
 * long on the other device, on an H100 and 2 to 16 of its host's cores. */
#include "tests/qasm/circuits.h"

#include <stdlib.h>

#define LAYERS(qubits, layers)                                                                               \
    V3 "qubit[" #qubits "] q; for int k in [1:" #layers "] { ry(0.3) q; rz(0.4) q; cx q[0], q[1]; }"
#define BRANCHES(qubits) V3 "qubit[" #qubits "] q; bit c; for int k in [1:12] { h q; c = measure q[0]; }"

static const char *device_for(const char *named, const char *text, uint64_t shots, bool gpu_is_started) {
    quern_circuit *circuit = parse(text);
    const char *device = quern_device_for(named, quern_circuit_estimate(circuit, shots, 2), gpu_is_started);
    quern_circuit_destroy(circuit);
    return device;
}

static void auto_takes_the_cpu_for_what_ends_before_a_gpu_starts(void **state) {
    (void)state;
    assert_string_equal(device_for("auto", LAYERS(2, 1), 1000, true), "cpu");
    assert_string_equal(device_for("auto", LAYERS(18, 30), 1000, false), "cpu");
    assert_string_equal(device_for("auto", LAYERS(18, 30), 1000, true), "auto");
    assert_string_equal(device_for("auto", LAYERS(26, 10), 0, false), "auto");
    assert_string_equal(device_for("auto", BRANCHES(12), 1000, false), "cpu");
    assert_string_equal(device_for("auto", BRANCHES(20), 1, false), "cpu");
    assert_string_equal(device_for("auto", BRANCHES(20), 1000, false), "auto");
}

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
static void a_named_device_is_obeyed(void **state) {
    (void)state;
    assert_string_equal(device_for("cuda:1", LAYERS(2, 1), 1, false), "cuda:1");
    setenv("QUERN_DEVICE", "opencl", true);
    assert_null(device_for(NULL, LAYERS(2, 1), 1, false));
    unsetenv("QUERN_DEVICE");
    assert_string_equal(device_for(NULL, LAYERS(2, 1), 1, false), "cpu");
}
// NOLINTEND(concurrency-mt-unsafe)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_takes_the_cpu_for_what_ends_before_a_gpu_starts),
        cmocka_unit_test(a_named_device_is_obeyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
