/* Unsigned integers of 384 bits: u384, with the functions of bigint.h. */
#ifndef QK_FIELD_U384_H
#define QK_FIELD_U384_H

#define QK_BITS 384
#include "kernels/field/bigint.h"

#endif
