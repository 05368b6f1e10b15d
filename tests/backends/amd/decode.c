/* Reads the text of an instruction: its name, its operands and its modifiers. Any word that is not known
 * stops the run. */
#include "tests/backends/amd/decode.h"

#include "tests/backends/amd/exchange.h"
#include "tests/backends/amd/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_BYTES = 256, MAX_OPCODES = 1024 };

static struct opcode {
    const char *name;
    action *run;
    bool clamps;
} opcodes[MAX_OPCODES];
static size_t opcode_count;

void add_opcode(const char *name, action *run, bool clamps) {
    if (opcode_count == MAX_OPCODES)
        stop("MAX_OPCODES is too small");
    opcodes[opcode_count++] = (struct opcode){name, run, clamps};
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const struct opcode *)a)->name, ((const struct opcode *)b)->name);
}

static const struct opcode *find_opcode(const char *name) {
    static bool sorted;
    if (!sorted)
        qsort(opcodes, opcode_count, sizeof *opcodes, by_name);
    sorted = true;
    return bsearch(&(struct opcode){.name = name}, opcodes, opcode_count, sizeof *opcodes, by_name);
}

/* Cuts off the next word, which ends at a space or comma outside brackets. NULL after the last. */
static char *next_word(char **text) {
    char *word = *text + strspn(*text, " ,"), *end = word;
    for (int depth = 0; *end && (depth > 0 || !strchr(" ,", *end)); end++)
        depth += (*end == '[' || *end == '(') - (*end == ']' || *end == ')');
    *text = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

static bool skip(const char **text, const char *start) {
    const bool found = starts_with(*text, start);
    *text += found ? strlen(start) : 0;
    return found;
}

/* As "vcc_lo", "v7" or "s[4:5]". */
static bool read_registers(const char *word, struct operand *o) {
    static const struct {
        const char *name;
        unsigned first, count;
    } named[] = {{"vcc", VCC, 2},
                 {"exec", EXEC, 2},
                 {"flat_scratch", FLAT_SCRATCH, 2},
                 {"m0", M0, 1},
                 {"null", NOWHERE, 2},
                 {"src_shared_base", SHARED_BASE, 2},
                 {"src_private_base", PRIVATE_BASE, 2}},
      numbered[] = {{"s", 0, 0}, {"ttmp", TTMP, 0}, {"v", 0, 0}, {"a", ACCUMULATORS, 0}};
    o->kind = *word == 'a' || (*word == 'v' && word[1] != 'c') ? VECTOR : SCALAR;
    for (size_t k = 0; k < COUNT(named); k++)
        if (skip(&word, named[k].name)) {
            o->first = named[k].first + starts_with(word, "_hi");
            o->count = *word == '_' ? 1 : named[k].count;
            return true;
        }
    for (size_t k = 0; k < COUNT(numbered); k++)
        if (skip(&word, numbered[k].name)) {
            const bool range = skip(&word, "[");
            char *end;
            const unsigned first = (unsigned)strtoul(word, &end, 10);
            o->first = numbered[k].first + first;
            o->count = range ? (unsigned)strtoul(end + 1, NULL, 10) - first + 1 : 1;
            return end > word && !isalpha(*end);
        }
    return false;
}

static bool read_operand(const char *word, struct operand *o) {
    if (strcmp(word, "off") == 0)
        return true;
    o->negate = skip(&word, "neg(") || (!isdigit(word[1]) && skip(&word, "-"));
    o->absolute = skip(&word, "|");
    o->sign_extend = skip(&word, "sext(");
    if (!isdigit(*word) && *word != '-')
        return read_registers(word, o);
    o->kind = strchr(word, '.') ? REAL : starts_with(word, "0x") ? LITERAL : INTEGER;
    if (o->kind == REAL) {
        /* strtod would follow the host program's locale. Beside 1 / 2 pi, the constants are halves. */
        const f64 size = strstr(word, ".159") ? 0.15915494309189532
                         : strstr(word, ".5") ? 0.5
                                              : (f64)labs(strtol(word, NULL, 10));
        o->real = *word == '-' ? -size : size;
    } else {
        o->integer = strtoull(word, NULL, 0);
    }
    return true;
}

/* SDWA's BYTE_2, WORD_1 or DWORD. */
static struct field field_named(const char *name) {
    const u8 count = *name == 'B' ? 8 : *name == 'W' ? 16 : 32;
    return (struct field){count == 32 ? 0 : (u8)(count * (name[5] - '0')), count};
}

/* These concern caches, or say what the operands already show, or are read from the encoding. */
static bool is_ignored(const char *word) {
    static const char *const words[] = {"glc", "slc", "dlc", "sc0", "sc1", "nt", "offen"};
    for (size_t k = 0; k < COUNT(words); k++)
        if (strcmp(word, words[k]) == 0)
            return true;
    return starts_with(word, "th:") || starts_with(word, "scope:") || starts_with(word, "gpr_idx(");
}

/* Takes "name", "name:number" or "name:[list]". `sources` are the instruction's. */
static bool read_modifier(const char *word, struct instruction *in, struct operand *sources) {
    const size_t length = strcspn(word, ":");
    const char *value = word + length + (word[length] == ':');
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    int list[8] = {(int)strtol(value, NULL, 0)};
    u8 bits = 0;
    for (size_t k = 0; *value == '[' && k < COUNT(list) && 2 * k + 2 < strlen(value); k++) {
        list[k] = value[2 * k + 1] - '0';
        bits |= (u8)(list[k] << k);
    }
#define MODIFIER(text, effect)                                                                               \
    if (strcmp(name, text) == 0) {                                                                           \
        effect;                                                                                              \
        return true;                                                                                         \
    }
    MODIFIER("offset", in->access.offset = list[0])
    MODIFIER("offset0", in->access.offsets[0] = list[0])
    MODIFIER("offset1", in->access.offsets[1] = list[0])
    MODIFIER("clamp", in->clamp = true)
    MODIFIER("mul", in->scale = (f32)list[0])
    MODIFIER("div", in->scale = 1 / (f32)list[0])
    MODIFIER("op_sel", in->op_sel = bits)
    MODIFIER("op_sel_hi", in->op_sel_hi = bits)
    MODIFIER("neg_lo", in->neg_lo = bits)
    MODIFIER("neg_hi", in->neg_hi = bits)
    MODIFIER("src0_sel", sources[0].field = field_named(value))
    MODIFIER("src1_sel", sources[1].field = field_named(value))
    MODIFIER("dst_sel", in->field = field_named(value))
    MODIFIER("dst_unused", in->remainder = strstr(value, "PAD")    ? PAD
                                           : strstr(value, "SEXT") ? EXTEND
                                                                   : PRESERVE)
    MODIFIER("row_mask", in->dpp.rows = (u8)list[0])
    MODIFIER("bank_mask", in->dpp.banks = (u8)list[0])
    MODIFIER("bound_ctrl", in->dpp.zero_if_missing = true)
    MODIFIER("fi", in->dpp.reads_idle = list[0] != 0)
    in->dpp.zero_if_missing |= strcmp(name, "dpp8") == 0;
    return set_dpp_control(&in->dpp, name, list) || is_ignored(word);
}

static struct instruction *parse(const char *text, u32 first_word) {
    struct instruction *in = allocate(sizeof *in);
    *in = (struct instruction){.word = first_word,
                               .scale = 1,
                               .op_sel_hi = 7,
                               .dpp = {.rows = 15, .banks = 15},
                               .text = strdup(text)};
    char words[TEXT_BYTES], *rest = words, name[NAME_BYTES];
    snprintf(words, sizeof words, "%s", is_idle(text) ? "s_nop" : text);
    const char *mnemonic = next_word(&rest);
    snprintf(name, sizeof name, "%s", mnemonic ? mnemonic : "");
    fold_name(name, in);
    const struct opcode *opcode = find_opcode(name);
    if (!opcode)
        stop("unknown instruction: %s (it would be defined as %s)", text, name);
    in->run = opcode->run;

    if (in->writes_exec && target_generation() >= 10)
        in->operands[in->operand_count++] = (struct operand){.kind = SCALAR, .first = NOWHERE};
    struct operand *sources = in->operands + (strstr(name, "_co_") ? 2 : 1);
    for (const char *word; (word = next_word(&rest));) {
        struct operand operand = {0};
        if (in->operand_count < MAX_OPERANDS && read_operand(word, &operand))
            in->operands[in->operand_count++] = operand;
        else if (!read_modifier(word, in, sources))
            stop("unknown instruction: %s (because of %s)", text, word);
    }
    if ((in->clamp && !opcode->clamps) || (in->op_sel && !strstr(name, "16") && !strstr(name, "_pk_")))
        stop("unknown instruction: %s (because of a modifier)", text);
    if (in->dpp.used) {
        in->dpp.from = *sources;
        sources->first = MOVED;
    }
    place_operands(mnemonic, name, in);
    return in;
}

struct instruction *decode(const u8 *code, size_t available, unsigned wave_width) {
    char text[TEXT_BYTES];
    u32 first_word;
    memcpy(&first_word, code, sizeof first_word);
    const size_t bytes = disassemble(code, available, wave_width, text, sizeof text);
    if (bytes == 0)
        stop("unknown instruction: %#010x starts none on %s", first_word, target_name());
    char *second = strstr(text, " :: ");
    if (second)
        *second = '\0';
    struct instruction *in = parse(text + strspn(text, " \t"), first_word);
    in->bytes = (unsigned)bytes;
    in->partner = second ? parse(second + strlen(" :: "), first_word) : NULL;
    return in;
}

void free_instruction(struct instruction *in) {
    if (!in)
        return;
    free_instruction(in->partner);
    free(in->text);
    free(in);
}
