/* Each thread's leave to use an insecure setup. */
#include "formats/insecure.h"

static _Thread_local bool is_allowed;

bool quern_allow_insecure_setup(bool allow) {
    const bool was_allowed = is_allowed;
    is_allowed = allow;
    return was_allowed;
}

bool qn_insecure_is_allowed(void) {
    return is_allowed;
}
