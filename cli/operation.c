/* Joins the workloads' operations into one table, and chooses rows by name. */
#include "cli/operation.h"
#include "support/bits.h"
#include "support/digest.h"

#include <stdio.h>
#include <string.h>

static const struct operation *const workloads[] = {
    buffer_operations,          //
    column_operations,          //
    probe_operations,           //
    kernel_operations,          //
    sim_operations,             //
    density_operations,         //
    shot_operations,            //
    noise_operations,           //
    ansatz_operations,          //
    fft_operations,             //
    circle_field_operations,    //
    circle_point_operations,    //
    circle_fri_operations,      //
    circle_quotient_operations, //
    merkle_operations,          //
    mle_operations,             //
    air_operations,             //
    logup_operations,           //
    stacked_operations,         //
    openvm_pcs_operations,      //
    transpose_operations,       //
    openvm_operations,          //
    uhash_operations,           //
    babybear_operations,        //
    bn254_operations,           //
    bls12_381_operations,       //
    fflonk_operations,          //
    groth16_operations,         //
};

static void select_all(enum operation_use use, struct selection *all) {
    all->count = 0;
    for (size_t i = 0; i < QN_COUNT(workloads); i++)
        for (const struct operation *row = workloads[i]; row->name && all->count < MAX_OPERATIONS; row++)
            if (use == FOR_CHECK ? row->check != NULL : row->bench != NULL)
                all->rows[all->count++] = row;
}

static bool names(const char *word, const struct operation *row, bool alone) {
    const size_t length = strlen(word);
    return strncmp(word, row->name, length) == 0 &&
           (row->name[length] == '\0' || (row->name[length] == '-' && !alone));
}

enum cli_exit operations_select(const struct cli *cli, enum operation_use use, struct selection *selection) {
    struct selection all;
    select_all(use, &all);
    if (cli->operand_count == 0) {
        *selection = all;
        return CLI_DONE;
    }
    bool taken[MAX_OPERATIONS] = {false};
    selection->count = 0;
    for (unsigned word = 0; word < cli->operand_count; word++) {
        bool known = false, alone = false;
        for (unsigned i = 0; i < all.count && use == FOR_BENCH; i++)
            alone |= strcmp(cli->operands[word], all.rows[i]->name) == 0;
        for (unsigned i = 0; i < all.count; i++) {
            if (!names(cli->operands[word], all.rows[i], alone))
                continue;
            if (!taken[i])
                selection->rows[selection->count++] = all.rows[i];
            known = taken[i] = true;
        }
        if (!known)
            return cli_fail(CLI_BAD_INPUT, "%s has nothing named '%s'; 'quern %s --help' lists the names",
                            cli->command->name, cli->operands[word], cli->command->name);
    }
    return CLI_DONE;
}

void operations_print(enum operation_use use) {
    struct selection all;
    select_all(use, &all);
    puts("\nNames ('sim' stands for all that start with 'sim-'; the default is all):");
    for (unsigned i = 0; i < all.count; i++)
        printf("  %-23s%s\n", all.rows[i]->name, all.rows[i]->summary);
}

enum cli_exit operations_require_device(const quern_context *context) {
    if (quern_context_cpu_runs(context) == 0)
        return CLI_DONE;
    return cli_fail(CLI_RESOURCE,
                    "the chosen device did not do the work: %s. Free its memory, or give "
                    "--memory-limit to try fallbacks",
                    quern_context_fallback(context));
}

quern_status operations_compare(quern_context *team, const struct selection *selection, const void *settings,
                                size_t bytes) {
    uint64_t names = 0;
    for (unsigned i = 0; i < selection->count; i++)
        names = qn_digest(names, selection->rows[i]->name, strlen(selection->rows[i]->name));
    const quern_team_input inputs[] = {{"the operations named", &names, sizeof names},
                                       {"the options", settings, bytes}};
    return quern_team_compare(team, inputs, QN_COUNT(inputs));
}
