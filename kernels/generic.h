/* What generic headers are written with. A generic header is C's template: its includer defines the
 * parameters that it lists, and it defines types and functions for them.
 *
 * A parameter that is a type also prefixes that type's functions. With QK_FIELD defined as fr, FIELD(add) is
 * fr_add. Headers of numbers and curves may be included once for each instance, and undefine their
 * parameters. Headers of kernels are included once in a module. */
#ifndef QK_GENERIC_H
#define QK_GENERIC_H

#include "kernels/checked.h"

#define QK_JOIN_EXPANDED(a, b) a##b
#define QK_JOIN(a, b) QK_JOIN_EXPANDED(a, b)

#define QK_INT QK_JOIN(u, QK_BITS)
#define INT(name) QK_JOIN(QK_INT, _##name)
#define FIELD(name) QK_JOIN(QK_FIELD, _##name)
#define SUBFIELD(name) QK_JOIN(QK_SUBFIELD, _##name)
#define SCALAR(name) QK_JOIN(QK_SCALAR, _##name)
#define PRODUCTS(name) QK_JOIN(QK_PRODUCTS, _##name)
#define CURVE(name) QK_JOIN(QK_CURVE, _##name)

#endif
