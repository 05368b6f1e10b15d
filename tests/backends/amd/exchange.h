/* DPP, the modifier by which an instruction takes its first source from another lane. */
#ifndef AMD_EXCHANGE_H
#define AMD_EXCHANGE_H

#include "tests/backends/amd/machine.h"

/* Takes a control such as "row_shr" and its numbers. False if it is none. */
bool set_dpp_control(struct dpp *dpp, const char *name, const int list[8]);

void run_with_dpp(struct wave *wave, const struct instruction *in);

#endif
