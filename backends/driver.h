/* Loads a vendor's driver at run time, so that the library starts on a host without it. */
#ifndef QN_BACKENDS_DRIVER_H
#define QN_BACKENDS_DRIVER_H

#include "quern/device.h"

/* A function to look up, and the offset of the pointer that receives it. */
struct qn_symbol {
    const char *name;
    size_t offset;
};

/* Opens the first of `libraries` (NULL-terminated) that loads, for good, and fills the struct of function
 * pointers at `functions`. From then on, the child of a fork can use only the CPU. */
quern_status qn_driver_load(const char *const *libraries, const struct qn_symbol *symbols, size_t count,
                            void *functions);

#endif
