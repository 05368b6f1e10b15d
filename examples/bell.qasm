OPENQASM 3;
include "stdgates.inc";

qubit[2] q;
h q[0];
cx q[0], q[1];
bit[2] c = measure q;
