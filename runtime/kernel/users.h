/* Users' kernels, for the files of this folder. A user's module has each of its n kernels at an index k below
 * n, and at n + k the one that tells its limits: see QK_KERNEL in kernels/language.h. */
#ifndef QN_RUNTIME_KERNEL_USERS_H
#define QN_RUNTIME_KERNEL_USERS_H

#include "runtime/kernel/source.h"
#include "runtime/work.h"

/* module.c */

/* The context of a module that was compiled at run time; NULL for one that was built into the program. */
const quern_context *qn_module_owner(const quern_module *module);

/* signature.c */

struct qn_limits {
    uint32_t args_bytes, max_items;
};

/* Runs the kernel that tells them, and waits. */
quern_status qn_ask_limits(quern_context *context, const quern_kernel *kernel, struct qn_limits *limits);

/* What a launch of a kernel must keep to. */
struct qn_signature {
    struct qn_declaration declared;
    char title[QN_KERNEL_NAME_BYTES + sizeof "kernel"]; /* "kernel NAME" */
    struct qn_limits limits;                            /* zeros until the device has told them */
};

quern_status qn_signature_of(quern_context *context, const quern_kernel *kernel,
                             const struct qn_signature **signature);

/* The known-answer test before users' kernels, whose own answers we cannot know: the device holds data. */
qn_test qn_memory_known_answers;

/* launch.c */

/* Checks a launch against its kernel, and describes it as work, which refers to both other arguments. */
quern_status qn_work_of_launch(quern_context *context, const quern_launch *launch, struct qn_launch *inner,
                               struct qn_work *work);

#endif
