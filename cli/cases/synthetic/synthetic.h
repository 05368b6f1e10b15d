/* Groth16 keys of any size, with witnesses, for checks and benchmarks. They are made quickly from known
 * secrets, so anyone can forge their proofs.
 *
 * A circuit has as many variables as rows, and one public signal. Each row defines a variable from earlier
 * ones. */
#ifndef CLI_CASES_SYNTHETIC_H
#define CLI_CASES_SYNTHETIC_H

#include "quern/groth16.h"

enum synthetic_shape {
    SYNTHETIC_DENSE,  /* a chain of squarings. Only the points of the constant and the signal in B are at
                         infinity */
    SYNTHETIC_BITS,   /* the same, but 19 variables in 20 are bits: their own squares */
    SYNTHETIC_UNEVEN, /* products of sums, most of them short and a few very long; half of B is at infinity */
};

enum { SYNTHETIC_LEAST_LOG_SIZE = 1, SYNTHETIC_MOST_LOG_SIZE = 27 };

struct synthetic_circuit {
    enum synthetic_shape shape;
    unsigned log_size;
    uint64_t seed;
};

/* A zkey and a wtns file. Free the data of both, even after a failure. */
struct synthetic_files {
    quern_input zkey, wtns;
};

typedef quern_status synthetic_maker(quern_context *context, struct synthetic_circuit circuit,
                                     struct synthetic_files *files);
synthetic_maker synthetic_bn254, synthetic_bls12_381;

#endif
