// "I know the private key of a member of this tree, whose balance is at least `least`", from circomlib's parts.
pragma circom 2.1.0;

include "circomlib/circuits/babyjub.circom";
include "circomlib/circuits/comparators.circom";
include "circomlib/circuits/poseidon.circom";
include "circomlib/circuits/switcher.circom";

template Membership(depth) {
    signal input key, balance, least, siblings[depth], sides[depth];
    signal output root, nullifier;

    signal x, y, nodes[depth + 1], left[depth], right[depth];
    (x, y) <== BabyPbk()(key);
    _ <== Num2Bits(64)(balance);
    signal enough <== GreaterEqThan(64)([balance, least]);
    enough === 1;
    nodes[0] <== Poseidon(3)([x, y, balance]);
    for (var i = 0; i < depth; i++) {
        sides[i] * (1 - sides[i]) === 0;
        (left[i], right[i]) <== Switcher()(sides[i], nodes[i], siblings[i]);
        nodes[i + 1] <== Poseidon(2)([left[i], right[i]]);
    }
    root <== nodes[depth];
    nullifier <== Poseidon(1)([key]);
}

component main {public [least]} = Membership(2);
