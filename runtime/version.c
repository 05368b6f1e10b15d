/* The version, which the build defines. */
#include "quern/device.h"

const char *quern_version(void) {
    return QUERN_VERSION;
}
