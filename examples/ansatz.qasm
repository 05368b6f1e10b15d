OPENQASM 3;
include "stdgates.inc";

input float theta;
qubit[3] q;
ry(theta) q[0];
cx q[0], q[1];
ry(2 * theta) q[2];
