/* The generations spell one instruction in several ways, and put its relation, space and width in its name.
 * This file gives each family one name. */
#include "tests/backends/amd/decode.h"

#include <stdio.h>
#include <stdlib.h>

bool is_idle(const char *text) {
    static const char *const starts[] = {"s_nop",
                                         "v_nop",
                                         "s_wait",
                                         "s_clause",
                                         "s_delay_alu",
                                         "s_sleep",
                                         "s_setprio",
                                         "s_inst_pre",
                                         "s_set_inst_pre",
                                         "s_dcache_",
                                         "s_icache_",
                                         "s_barrier_signal",
                                         "buffer_gl",
                                         "buffer_inv",
                                         "buffer_wb",
                                         "global_inv",
                                         "global_wb",
                                         "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
                                         "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_"};
    for (size_t k = 0; k < COUNT(starts); k++)
        if (starts_with(text, starts[k]))
            return true;
    return false;
}

/* Replaces the first `from`, and says whether there was one. */
static bool replace(char name[NAME_BYTES], const char *from, const char *to) {
    const char *at = strstr(name, from);
    if (!at)
        return false;
    char result[NAME_BYTES];
    snprintf(result, sizeof result, "%.*s%s%s", (int)(at - name), name, to, at + strlen(from));
    memcpy(name, result, sizeof result);
    return true;
}

/* Each is applied in turn. */
/* clang-format off */
static const char *const synonyms[][2] = {
    {"_e32", ""}, {"_e64", ""}, {"_sdwa", ""}, {"_dpp", ""}, {"v_dual_", "v_"}, {"_nc_", "_"}, {"_num_", "_"},
    {"add_co_ci_", "addc_co_"}, {"sub_co_ci_", "subb_co_"}, {"subrev_co_ci_", "subbrev_co_"}, {"mad_co_", "mad_"},
    {"s_add_co_", "s_add_"}, {"s_addc_co_", "s_addc_"}, {"s_addk_co_", "s_addk_"},
    {"s_sub_co_", "s_sub_"}, {"s_subb_co_", "s_subb_"},
    {"_not1", "n2"}, {"saveexec_b32", "saveexec"}, {"saveexec_b64", "saveexec"},
    {"s_movrels_b32", "s_movrels"}, {"s_movrels_b64", "s_movrels"},
    {"s_movreld_b32", "s_movreld"}, {"s_movreld_b64", "s_movreld"},
    {"s_ctz_", "s_ff1_"}, {"s_clz_i32_u", "s_flbit_i32_b"}, {"s_cls_", "s_flbit_"},
    {"v_ctz_i32_", "v_ffbl_"}, {"v_clz_i32_", "v_ffbh_"}, {"v_cls_", "v_ffbh_"},
    {"v_accvgpr_read_", "v_mov_"}, {"v_accvgpr_write_", "v_mov_"}, {"v_accvgpr_mov_", "v_mov_"},
    {"s_barrier_wait", "s_barrier"},
    {"ds_read", "ds_load"}, {"ds_write", "ds_store"}, {"_2addr_stride64", "2st64"}, {"_2addr", "2"},
    {"ds_wrxchg", "ds_swap"}, {"ds_storexchg", "ds_swap"}, {"ds_cmpstore", "ds_cmpswap"},
};

/* Before gfx11 an atomic's name has no type, and ends in _x2 for 64 bits. */
static const char *const untyped_atomics[][2] = {
    {"add", "add_u"}, {"sub", "sub_u"}, {"inc", "inc_u"}, {"dec", "dec_u"}, {"and", "and_b"}, {"or", "or_b"},
    {"xor", "xor_b"}, {"swap", "swap_b"}, {"cmpswap", "cmpswap_b"}, {"smin", "min_i"}, {"umin", "min_u"},
    {"fmin", "min_f"}, {"smax", "max_i"}, {"umax", "max_u"}, {"fmax", "max_f"},
};

static const char *const untyped_widths[][2] = {
    {"_ubyte", "_u8"}, {"_sbyte", "_i8"}, {"_byte", "_b8"}, {"_ushort", "_u16"}, {"_sshort", "_i16"},
    {"_short", "_b16"}, {"_dwordx16", "_b512"}, {"_dwordx8", "_b256"}, {"_dwordx4", "_b128"},
    {"_dwordx3", "_b96"}, {"_dwordx2", "_b64"}, {"_dword", "_b32"},
};
/* clang-format on */

/* A relation's place in the list is its set of LESS, EQUAL, GREATER and UNORDERED. */
static void fold_comparison(char name[NAME_BYTES], struct instruction *in) {
    static const char *const relations[] = {"_f_",   "_lt_",  "_eq_",  "_le_",  "_gt_",  "_lg_",
                                            "_ge_",  "_o_",   "_u_",   "_nge_", "_nlg_", "_ngt_",
                                            "_nle_", "_neq_", "_nlt_", "_t_"};
    in->writes_exec = replace(name, "v_cmpx", "v_cmp");
    replace(name, "_ne_", "_lg_");
    for (unsigned k = 0; k < COUNT(relations); k++)
        if (replace(name, relations[k], "_"))
            in->relations = k;
}

/* Takes the type, as "_b64", off the end of the name. */
static void take_width(char name[NAME_BYTES], struct access *access) {
    if (replace(name, "_d16_hi", ""))
        access->half = (struct field){16, 16};
    else if (replace(name, "_d16", ""))
        access->half = (struct field){0, 16};
    for (size_t k = 0; k < COUNT(untyped_widths); k++)
        replace(name, untyped_widths[k][0], untyped_widths[k][1]);
    char *type = strrchr(name, '_');
    access->bytes = type && type[1] ? (unsigned)strtoul(type + 2, NULL, 10) / 8 : 0;
    if (access->bytes) {
        access->is_signed = type[1] == 'i';
        *type = '\0';
    }
}

static void fold_atomic(char name[NAME_BYTES], struct access *access) {
    const bool wide = replace(name, "_x2", "");
    replace(name, "atomic_", "");
    replace(name, "_rtn", "");
    for (size_t k = 0; k < COUNT(untyped_atomics); k++)
        if (strcmp(name, untyped_atomics[k][0]) == 0)
            snprintf(name, NAME_BYTES, "%s%d", untyped_atomics[k][1], wide ? 64 : 32);
    access->bytes = strstr(name, "64") ? 8 : 4;
    replace(name, "", "atomic_");
}

void fold_name(char name[NAME_BYTES], struct instruction *in) {
    static const char *const spaces[] = {[GLOBAL] = "global_",
                                         [FLAT] = "flat_",
                                         [SHARED] = "ds_",
                                         [SCRATCH] = "scratch_",
                                         [BUFFER] = "buffer_"};
    for (size_t k = 0; k < COUNT(synonyms); k++)
        replace(name, synonyms[k][0], synonyms[k][1]);
    if (starts_with(name + 1, "_cmp"))
        fold_comparison(name, in);
    if (starts_with(name, "s_load"))
        take_width(name, &in->access);
    if (strstr(name, "permute") || strstr(name, "swizzle"))
        return;
    for (unsigned space = 0; space < COUNT(spaces); space++) {
        if (!starts_with(name, spaces[space]))
            continue;
        in->access.space = space;
        replace(name, spaces[space], "");
        if (starts_with(name, "load") || starts_with(name, "store"))
            take_width(name, &in->access);
        else if (space != BUFFER)
            fold_atomic(name, &in->access);
    }
}

void place_operands(const char *mnemonic, const char *name, struct instruction *in) {
    const bool loads = starts_with(name, "load"), atomic = starts_with(name, "atomic");
    if (!loads && !atomic && !starts_with(name, "store"))
        return;
    const enum space space = in->access.space;
    const bool has_result = atomic ? (space == SHARED ? strstr(mnemonic, "_rtn") != NULL
                                                      : in->operand_count == (space == FLAT ? 3U : 4U))
                                   : loads && strcmp(name, "load_lds") != 0;
    struct operand placed[MAX_OPERANDS] = {0};
    const struct operand *next = in->operands;
    if (space == BUFFER) { /* the data, the address, the stack's descriptor and a scalar offset */
        placed[loads ? RESULT : DATA] = next[0];
        placed[ADDRESS] = next[1];
        placed[BASE] = next[3];
    } else {
        if (has_result)
            placed[RESULT] = *next++;
        placed[ADDRESS] = *next++;
        if (!loads)
            placed[DATA] = *next++;
        placed[space == SHARED ? SECOND_DATA : BASE] = *next;
    }
    memcpy(in->operands, placed, sizeof placed);
}
