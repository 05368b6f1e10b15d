/* An interpreter of AMD's machine code, which poses as the HIP runtime: docs/backends.md says what it tests.
 * This header has the machine that instructions work on. AMD's "Instruction Set Architecture" guides for
 * CDNA 2 and 3, and RDNA 2 to 4, define them.
 *
 *   hip.c           the runtime's functions
 *   memory.c        the memory that kernels may touch
 *   module.c        loads a code object
 *   dispatch.c      runs a launch, a wave at a time
 *   disassemble.c   LLVM turns an instruction into text, so that one table serves all targets
 *   spelling.c      gives the targets' several names for an instruction as one
 *   decode.c        turns the text into a struct instruction
 *   operands.c      reads and writes vector operands, with their modifiers
 *
 * The other files define instructions, most in one line: scalar.c, integer.c, real.c, compare.c, exchange.c
 * and access.c. */
#ifndef AMD_MACHINE_H
#define AMD_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef float f32;
typedef double f64;

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { LANES = 64, MAX_ITEMS = 1024, SHARED_BYTES = 65536, MAX_OPERANDS = 5, NAME_BYTES = 64 };
enum { JUNK = 0xEE }; /* fills what a card leaves undefined */

/* Scalar registers past the numbered ones. Those from NOWHERE on cannot be written. */
enum {
    FLAT_SCRATCH = 102,
    VCC = 106,
    TTMP = 108,
    M0 = 124,
    EXEC = 126,
    NOWHERE = 128,
    SHARED_BASE = 130,
    PRIVATE_BASE = 132,
    SCALARS = 134
};

/* The high words of the flat addresses of shared and private memory. No host pointer has them. */
enum { SHARED_APERTURE = 0x1000000, PRIVATE_APERTURE = 0x2000000 };

/* Vector registers past the numbered ones. The last two hold an operand that DPP has moved between lanes. */
enum { ACCUMULATORS = 256, MOVED = 512, VECTORS = 514 };

struct wave {
    _Alignas(64) u32 v[VECTORS][LANES];
    u32 s[SCALARS];
    bool scc;
    enum { RUNNING, AT_BARRIER, ENDED } state;
    unsigned width;   /* 32 or 64 lanes */
    unsigned indexed; /* the operands to which s_set_gpr_idx_on adds M0 */
    u64 pc;           /* the address of the next instruction */
    u8 *shared, *scratch;
    u32 shared_bytes, scratch_bytes; /* the second is each lane's */
};

/* Some bits of a register; all of them if `count` is 0. */
struct field {
    u8 first, count;
};

struct operand {
    enum { ABSENT, SCALAR, VECTOR, INTEGER, LITERAL, REAL } kind;
    unsigned first, count; /* of the registers */
    u64 integer;
    f64 real;
    bool negate, absolute, sign_extend;
    struct field field;
};

/* Data-parallel primitives: the first source comes from another lane. */
struct dpp {
    bool used, zero_if_missing, reads_idle;
    u8 rows, banks;      /* masks of the lanes that are written */
    i8 source[LANES];    /* -1 where there is none */
    struct operand from; /* the instruction's own operand is MOVED */
};

enum space { GLOBAL, FLAT, SHARED, SCRATCH, BUFFER };

/* The places of a vector memory instruction's operands, whatever their order in the text. */
enum { RESULT, ADDRESS, DATA, BASE, SECOND_DATA };

struct access {
    enum space space;
    unsigned bytes;
    bool is_signed;
    struct field half;      /* of the register, for the d16 forms */
    i32 offset, offsets[2]; /* the second for instructions with two addresses */
};

/* A comparison holds for a set of these. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

struct instruction;
typedef void action(struct wave *wave, const struct instruction *in);

/* What every instruction needs comes first, as cache misses here are much of the time. */
struct instruction {
    action *step, *run; /* the opcode's is `run`, which `step` is too unless a partner or DPP wraps it */
    unsigned bytes, operand_count;
    bool writes_exec, clamp;
    struct field field;                    /* of the result */
    struct operand operands[MAX_OPERANDS]; /* results first */
    u32 word;                              /* the first of its encoding */
    unsigned relations;
    f32 scale;                                /* of a real result */
    u8 op_sel, op_sel_hi, neg_lo, neg_hi;     /* a bit for each source */
    enum { PAD, EXTEND, PRESERVE } remainder; /* what becomes of the result's other bits */
    struct dpp dpp;
    struct access access;
    struct instruction *partner; /* the second half of a v_dual */
    char *text;
};

/* Ends the process with a message, which names the kernel and the instruction that are running. */
_Noreturn __attribute__((format(printf, 1, 2))) void stop(const char *format, ...);

/* As "gfx942", and its generation: 9 to 12. */
const char *target_name(void);
unsigned target_generation(void);

/* OPCODE(name) {...} defines an instruction, by the name that spelling.c gives it. One that heeds `clamp`
 * must say so. */
void add_opcode(const char *name, action *run, bool clamps);
#define OPCODE(name) OPCODE_THAT(name, false)
#define OPCODE_THAT(name, clamps)                                                                            \
    static action name;                                                                                      \
    __attribute__((constructor)) static void add_##name(void) {                                              \
        add_opcode(#name, name, clamps);                                                                     \
    }                                                                                                        \
    static void name(__attribute__((unused)) struct wave *wave,                                              \
                     __attribute__((unused)) const struct instruction *in)

/* A mask of lanes, in one or two scalar registers. */
static inline u64 mask_at(const struct wave *wave, unsigned first) {
    return wave->s[first] | (wave->width == 64 ? (u64)wave->s[first + 1] << 32 : 0);
}

static inline void set_mask(struct wave *wave, unsigned first, u64 mask) {
    if (first < NOWHERE)
        memcpy(wave->s + first, &mask, wave->width / 8);
}

#define EACH_LANE(lane) for (unsigned lane = 0; lane < LANES; lane++)
#define EACH_ACTIVE(lane)                                                                                    \
    for (u64 left = mask_at(wave, EXEC), lane; left && (lane = (u64)__builtin_ctzll(left), 1);               \
         left &= left - 1)

#endif
