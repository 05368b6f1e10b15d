/* `quern r1cs` describes a circuit of circom's, and checks a witness against it. It uses no device. */
#include "cli/cli.h"
#include "quern/formats.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A message about a file starts with its name. */
static enum cli_exit report_failure(quern_status status) {
    return status == QUERN_INVALID ? cli_fail_in_file(CLI_BAD_INPUT, "%s", quern_error())
                                   : cli_status(status);
}

static enum cli_exit describe(const struct cli *cli) {
    quern_r1cs_info info;
    const quern_status status = quern_r1cs_describe(cli->operands[1], &info);
    if (status != QUERN_OK)
        return report_failure(status);
    const char *curve = info.is_bls12_381 ? "bls12381" : "bn128";
    if (cli->json)
        return cli_print_json(json_pack("{ss sI sI sI sI sI sI sb}", "curve", curve, "wires",
                                        (json_int_t)info.wires, "constraints", (json_int_t)info.constraints,
                                        "outputs", (json_int_t)info.outputs, "public_inputs",
                                        (json_int_t)info.public_inputs, "private_inputs",
                                        (json_int_t)info.private_inputs, "labels", (json_int_t)info.labels,
                                        "custom_gates", info.has_custom_gates),
                              NULL);
    printf("curve           %s\nwires           %u\nconstraints     %u\noutputs         %u\n"
           "public inputs   %u\nprivate inputs  %u\nlabels          %" PRIu64 "\ncustom gates    %s\n",
           curve, info.wires, info.constraints, info.outputs, info.public_inputs, info.private_inputs,
           info.labels, info.has_custom_gates ? "yes" : "no");
    return CLI_DONE;
}

static enum cli_exit check(const struct cli *cli) {
    uint32_t constraint = 0;
    const quern_status status = quern_r1cs_check(cli->operands[1], cli->operands[2], &constraint);
    const bool satisfied = status == QUERN_OK;
    if (!satisfied && status != QUERN_REJECTED)
        return report_failure(status);
    if (cli->json)
        cli_print_json(satisfied
                           ? json_pack("{sb}", "satisfied", true)
                           : json_pack("{sb sI}", "satisfied", false, "constraint", (json_int_t)constraint),
                       NULL);
    else if (satisfied)
        puts("The witness satisfies every constraint.");
    else
        printf("The witness does not satisfy constraint %u.\n", constraint);
    return cli_exit_code(status);
}

static enum cli_exit run_r1cs(struct cli *cli) {
    const char *name = cli->operands[0];
    const bool checks = strcmp(name, "check") == 0;
    if (!checks && strcmp(name, "info") != 0)
        return cli_fail(CLI_BAD_INPUT, "r1cs has info and check, but no '%s'", name);
    if (cli->operand_count != (checks ? 3 : 2))
        return cli_fail(CLI_BAD_INPUT, "r1cs %s takes circuit.r1cs%s", name,
                        checks ? " witness.wtns" : " alone");
    return checks ? check(cli) : describe(cli);
}

static void print_more_help(void) {
    puts("\nActions:\n  quern r1cs info  circuit.r1cs\n  quern r1cs check circuit.r1cs witness.wtns");
}

const struct cli_command cli_r1cs = {
    .name = "r1cs",
    .operands = "info|check FILE...",
    .min_operands = 1,
    .max_operands = 3,
    .summary = "Describe a circom circuit, or find the constraint that a witness breaks.",
    .more_help = print_more_help,
    .run = run_r1cs,
};
