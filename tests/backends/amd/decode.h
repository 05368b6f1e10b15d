/* From an instruction's bytes to what runs it. */
#ifndef AMD_DECODE_H
#define AMD_DECODE_H

#include "tests/backends/amd/machine.h"

/* disassemble.c: writes the text of the instruction at `code`, and gives its length; 0 if it is none. */
size_t disassemble(const u8 *code, size_t available, unsigned wave_width, char *text, size_t capacity);

/* spelling.c */

/* Whether the instruction does nothing here, where each ends before the next starts. */
bool is_idle(const char *text);

/* Turns a mnemonic into the name of an opcode. What that leaves out, such as a width, goes into `in`. */
void fold_name(char name[NAME_BYTES], struct instruction *in);

/* Moves a memory instruction's operands to their places, given its mnemonic and its opcode's name. */
void place_operands(const char *mnemonic, const char *name, struct instruction *in);

/* decode.c: an instruction that is not known stops the run. */
struct instruction *decode(const u8 *code, size_t available, unsigned wave_width);
void free_instruction(struct instruction *in);

static inline bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

#endif
