/* The machine that runs a circuit's code and hands its gates to a simulator.
 *
 * It measures lazily. A measurement only marks its qubit, and its bit as waiting for that qubit. When a gate
 * acts on a marked qubit or a waiting bit is read, the machine stops and asks its driver for the outcome.
 * Measurements that are still open at the end are the final ones. All that changes is in one `shot`, so that
 * a driver can save it at a question and come back to give the other answer.
 *
 * References name qubits as the circuit does, but in a gate's body. All else names their places in the
 * simulator.
 *
 * Without a simulator it rehearses: it checks the program and counts its work, in constant memory. */
#ifndef QN_QASM_MACHINE_H
#define QN_QASM_MACHINE_H

#include "workloads/sim/qasm/library.h"

enum {
    QASM_NO_QUESTION = -1,
    QASM_WAITING = 2, /* a bit holds 0, 1, or this plus the qubit that it waits for */
    QASM_BLOCK_BITS = 64,
    QASM_GROUP_BITS = 128 * QASM_BLOCK_BITS,
};

struct qasm_shot {
    uint32_t next;         /* instruction */
    int question;          /* the qubit whose outcome that instruction needs */
    uint64_t steps, gates; /* so far */
    uint64_t measured;     /* qubits with an open measurement */
    uint64_t known, ones;  /* qubits with a definite value, and those of them that are 1 */
    QN_LIST(struct qasm_value) stack;
    struct qasm_value *slots; /* one allocation: the slots, the waiting masks, the lists, the bits */
};

/* How far a QASM_GATE instruction has come. These are kept in a list, so that nested definitions take none of
 * the thread's stack. */
struct qasm_application {
    uint32_t position;      /* of the instruction */
    uint32_t turn, repeats; /* over the qubits of registers */
    size_t base; /* on the stack: the exponents, and after them the gate's arguments and operands */
    size_t tape_start;
    quern_controls outer_controls;
    unsigned target_count;
    uint8_t targets[QUERN_SIM_MAX_QUBITS];
};

struct qasm_machine {
    const quern_circuit *circuit;
    quern_sim *sim;
    struct qn_batch *batch;         /* if there is one, all gates go to it instead, by record.c */
    bool outgrew_batch;             /* it has failed at a gate that a batch cannot take */
    bool keeps_numbers;             /* the simulator has every qubit, so each is its own place */
    struct qasm_places *new_places; /* the circuit's, to which a rehearsal adds */
    struct qasm_shot shot;
    /* For each block of bits, and each group of blocks, the qubits that some of them may be waiting for. So
     * an outcome finds its bits without a search of them all. */
    uint64_t *block_waits, *group_waits;
    uint32_t *lists;
    uint8_t *bits;

    /* Within a gate, where nothing is ever asked. */
    QN_LIST(struct qasm_application)
    callers;            /* whose gates' bodies are around this point, outermost first */
    unsigned recording; /* how many inv or pow are around it */
    quern_controls controls;
    QN_LIST(struct qasm_operation) tape; /* what is being recorded; a rehearsal only counts it */
    QN_LIST(double complex) entries;     /* of the matrices on the tape */

    bool exhausted;        /* it has failed for lack of steps */
    bool guessing;         /* a rehearsal has been given an outcome */
    uint64_t guesses_read; /* how often it has read bits since then */
    double done, share;    /* for progress: the part of the job before this shot, and this shot's part */
    double reported;
};

/* machine.c */

/* Release the machine even if this fails. With `zeroed`, the qubits are known to start as 0. */
quern_status qn_machine_start(struct qasm_machine *machine, const quern_circuit *circuit, quern_sim *sim,
                              bool zeroed);
void qn_machine_release(struct qasm_machine *machine);

/* Runs to the end, or until shot.question is set. */
quern_status qn_machine_run(struct qasm_machine *machine);
/* The driver collapses the state itself. */
void qn_machine_answer(struct qasm_machine *machine, bool outcome);

/* About the host's memory that a shot takes. */
size_t qn_shot_bytes(const quern_circuit *circuit);
/* Release the copy even if this fails. */
quern_status qn_shot_copy(const quern_circuit *circuit, const struct qasm_shot *shot, struct qasm_shot *copy);
/* The first trades the machine's shot for another, and the second overwrites it with a copy. */
void qn_machine_exchange(struct qasm_machine *machine, struct qasm_shot *other);
void qn_machine_restore(struct qasm_machine *machine, const struct qasm_shot *saved);
void qn_shot_release(struct qasm_shot *shot);

/* Tells the progress callback how far the shot has come. */
quern_status qn_machine_report(struct qasm_machine *machine);

/* A qubit's place in the simulator, or QASM_IDLE. */
static inline unsigned qn_machine_place(const struct qasm_machine *machine, uint32_t qubit) {
    return machine->keeps_numbers ? qubit : qn_place_of(&machine->circuit->places, qubit);
}

/* The rest is for the machine's own files. */

/* Counts work against the limit. */
quern_status qn_machine_spend(struct qasm_machine *machine, double steps);

/* The last `count` values on the stack. */
static inline struct qasm_value *qn_machine_top(const struct qasm_machine *machine, size_t count) {
    return machine->shot.stack.at + machine->shot.stack.count - count;
}

/* memory.c and gates.c. An instruction that sets shot.question has changed nothing else, and is run again. */

/* Gives an outcome to the bits that wait for that qubit. */
void qn_machine_resolve_bits(struct qasm_machine *machine, unsigned qubit, bool outcome);
quern_status qn_machine_read(struct qasm_machine *machine, struct qasm_value *value);
quern_status qn_machine_store(struct qasm_machine *machine, struct qasm_value target,
                              struct qasm_value value);
/* Turns two values to compare, either of them wider than 64 bits, into two integers in the same order. */
quern_status qn_machine_compare_wide(struct qasm_machine *machine, struct qasm_value *pair);
quern_status qn_machine_fill(struct qasm_machine *machine, const struct qasm_instruction *instruction);
quern_status qn_machine_gather(struct qasm_machine *machine, const struct qasm_instruction *instruction);
quern_status qn_machine_join(struct qasm_machine *machine, const struct qasm_instruction *instruction);

/* The first starts the instruction at shot.next, and the second goes on with it at the end of its gate's
 * body. Both set `*next`, to that body or to the instruction that follows. */
quern_status qn_machine_gate(struct qasm_machine *machine, uint32_t *next);
quern_status qn_machine_end_body(struct qasm_machine *machine, uint32_t *next);
quern_status qn_machine_measure(struct qasm_machine *machine);
quern_status qn_machine_reset(struct qasm_machine *machine);

/* record.c. Arguments are as for quern_sim_matrix and quern_sim_diagonal; `mask` has the targets. */

quern_status qn_record_entries(struct qasm_machine *machine, const unsigned *targets, unsigned count,
                               const quern_complex *entries, bool is_diagonal, quern_controls controls);
quern_status qn_record_operation(struct qasm_machine *machine, const struct qasm_operation *operation,
                                 const unsigned *targets, uint64_t mask);

#endif
