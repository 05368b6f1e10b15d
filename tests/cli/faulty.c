/* Makes kernels wrong on every CPU build but the baseline, or on several threads of any, in the way that the
 * variable FAULT names. Linked with the command and with --wrap=qn_launch, it shows what `quern check` and
 * `quern bench` catch. */
#include "kernels/probe/args.h"
#include "modules/groth16_bn254.h"
#include "modules/probe_integer.h"
#include "modules/sim_f64.h"
#include "runtime/context.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

quern_status __real_qn_launch(quern_context *context, const struct qn_launch *launch);
quern_status __wrap_qn_launch(quern_context *context, const struct qn_launch *launch);

quern_status __real_quern_context_create(const quern_options *options, quern_context **context);
quern_status __wrap_quern_context_create(const quern_options *options, quern_context **context);

const char *quern_version(void) {
    return "faulty";
}

static bool fault_is(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static quern_status refuse(void *device, uint64_t bytes, void **memory) {
    (void)device, (void)bytes, (void)memory;
    return qn_fail(QUERN_NO_MEMORY, "another process holds it");
}

/* "cpu:baseline" passes for a card that is full: to open, or once it is open. The reference, which has one
 * thread, is spared. */
quern_status __wrap_quern_context_create(const quern_options *options, quern_context **context) {
    static struct qn_backend card;
    QN_TRY(__real_quern_context_create(options, context));
    if (fault_is("closed card"))
        qn_report_fallback(*context, QN_ON_CPU, "the card is too full to open");
    if (fault_is("full card") && options->threads != 1) {
        card = qn_backend_cpu;
        card.allocate = refuse;
        (*context)->backend = &card;
    }
    return QUERN_OK;
}

static void *first_buffer(const struct qn_launch *launch) {
    return (char *)launch->buffers[0].memory + launch->buffers[0].offset;
}

static quern_status launch_butterfly(quern_context *context, const struct qn_launch *launch) {
    probe_args args = *(const probe_args *)launch->args;
    struct qn_launch changed = *launch;
    changed.args = &args;
    /* The known-answer test has fewer elements. */
    if ((fault_is("last element") || fault_is("threads")) && args.count > 16)
        args.count--;
    if (fault_is("overrun") && args.count == 17)
        ((char *)first_buffer(launch))[args.count * sizeof(uint32_t)] ^= 1;
    if (fault_is("extra round"))
        args.rounds++;
    return __real_qn_launch(context, &changed);
}

static quern_status launch_pass(quern_context *context, const struct qn_launch *launch) {
    if (fault_is("no pass"))
        return QUERN_OK;
    QN_TRY(__real_qn_launch(context, launch));
    QN_TRY(qn_wait_all(context));
    if (fault_is("drift"))
        *(double *)first_buffer(launch) += 1e-11;
    if (fault_is("not a number"))
        *(double *)first_buffer(launch) = NAN;
    return QUERN_OK;
}

quern_status __wrap_qn_launch(quern_context *context, const struct qn_launch *launch) {
    const bool spared = fault_is("threads") ? context->facts.info.compute_units == 1
                                            : strcmp(context->facts.info.id, "cpu:baseline") == 0;
    if (!qn_is_host(context) || spared)
        return __real_qn_launch(context, launch);
    if (launch->kernel == &qn_kernel_probe_integer_butterfly)
        return launch_butterfly(context, launch);
    /* These faults spare the known-answer test, which runs without the caller's callbacks. */
    if (launch->kernel == &qn_kernel_sim_f64_pass && context->options.log)
        return launch_pass(context, launch);
    if (launch->kernel == &qn_kernel_groth16_bn254_sum_carries &&
        (fault_is("no carries") || (fault_is("no later carries") && context->options.log)))
        return QUERN_OK;
    return __real_qn_launch(context, launch);
}
