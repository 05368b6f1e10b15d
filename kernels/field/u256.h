/* Unsigned integers of 256 bits: u256, with the functions of bigint.h. */
#ifndef QK_FIELD_U256_H
#define QK_FIELD_U256_H

#define QK_BITS 256
#include "kernels/field/bigint.h"

#endif
