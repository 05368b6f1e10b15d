/* The program of one pass over the state, as the host writes it and the pass kernel reads it.
 *
 * A group owns a tile: the amplitudes whose indices differ only in some 8 to 13 bits. A pass runs in stages.
 * In each, an item holds the 16 amplitudes (its slots) that differ in 4 of those bits, and applies operations
 * to them; between stages the tile passes through shared memory. On a CPU each lane works on a tile of its
 * own.
 *
 * The table is a sim_pass, then for each stage a sim_stage and its operations. Every record takes a multiple
 * of 16 bytes, and numbers are in the state's precision. */
#ifndef QK_SIM_PROGRAM_H
#define QK_SIM_PROGRAM_H

#include "kernels/launch.h"

#define SIM_SLOT_BITS 4
#define SIM_SLOTS 16
#define SIM_MAX_ITEM_BITS 9
#define SIM_MAX_LANE_BITS 4
#define SIM_MAX_GAPS (SIM_SLOT_BITS + SIM_MAX_ITEM_BITS + SIM_MAX_LANE_BITS)

struct sim_pass_args {
    u64 chunk; /* the bits of a place above the group's, when the state is done in chunks */
};

/* Where a tile lies in the state: byte offsets for each bit of the item, and for each slot. */
struct sim_edge {
    u64 item[SIM_MAX_ITEM_BITS + 1];
    u64 slot[SIM_SLOTS];
};

struct sim_pass {
    struct sim_edge
        edges[2]; /* to load and to store; they differ when the pass moves qubits within the tile */
    u64 lane[1 << SIM_MAX_LANE_BITS];
    /* A tile starts at its group's number, in amplitudes, with zeros put in for the tile's and the lanes'
     * bits. Each gap is the mask of the bits from one such zero up, lowest first. */
    u64 gap[SIM_MAX_GAPS + 1];
    u32 gaps;
    u32 ahead; /* a group prefetches the tile of the group this much later; 0 for none */
    u32 unused[2];
};

#define SIM_SHARED 1

/* Where the tile lies in shared memory, as byte offsets to combine by XOR. */
struct sim_stage {
    u32 item[SIM_MAX_ITEM_BITS];
    u32 end; /* of the stage's operations in the table */
    /* The first stage loads from an edge and the last stores to one: its offset in the table, or SIM_SHARED.
     * A GPU compiler would keep all of an edge's addresses in registers throughout if it knew where they
     * were. */
    u32 load, store;
    u32 slot[SIM_SLOTS];
};

/* Holds for an amplitude whose place equals `want` on the bits of `mask`. From its lowest bit, a place is the
 * lane, the item, the group and the chunk: all of the index but the slot. */
struct sim_condition {
    u64 mask, want;
};

/* Bits of an operation's code, of which one is set. The first four kinds have a bit for each slot bit t, or
 * pair of them, from the one named here. */
enum sim_code {
    /* Multiplies the slots with bit t by the terms, then applies the real matrix [1 p; q 1]. With the factors
     * that the host moves elsewhere, this is any unitary on one qubit, in half the arithmetic.
     * Data: (p, q), a first factor, then the terms. */
    SIM_ROTATE = 0,
    /* Where the condition holds, applies a 2 by 2 matrix to each pair along bit t whose lower slot is in
     * `slots`. Data: a sim_condition, then the matrix. */
    SIM_MATRIX1 = 4,
    /* The same, but exchanges the two. Data: a sim_condition. */
    SIM_FLIP = 8,
    /* A 4 by 4 matrix on slot bits (0,1), (0,2), (1,2), (0,3), (1,3) or (2,3), as triangular factors L U,
     * which need no copy of their input. L's diagonal and U's first entry are ones. Data: both in one matrix.
     */
    SIM_MATRIX2 = 12,
    /* Multiplies `slots` by the terms. Data: a first factor, then the terms. */
    SIM_PHASE = 18,
};

/* A term is a sim_condition and then a complex factor, which counts where the condition holds. */
#define SIM_TERM_BYTES 32
#define SIM_NUMBER_BYTES 16 /* for a complex number that stands alone */

struct sim_operation {
    u32 code;
    u32 slots; /* bit s stands for slot s */
    u32 terms;
    u32 bytes; /* with its data */
};

#endif
