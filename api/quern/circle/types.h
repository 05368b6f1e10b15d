/* The numbers of Circle STARKs, as the host passes them. */
#ifndef QUERN_CIRCLE_TYPES_H
#define QUERN_CIRCLE_TYPES_H

#include "quern/device.h"

#define QUERN_M31_P 0x7FFFFFFFU

/* The largest canonic domain has 2^30 points. */
#define QUERN_CIRCLE_MAX_LOG_SIZE 30

/* Any other domain is named by its first point, as a multiple of the generator below 2^31: Stwo's
 * CirclePointIndex. A line of 2^n points is that point plus the subgroup of that order, and a circle domain
 * of 2^(n + 1) adds their conjugates. The points must all differ. In place of a first point, this names the
 * canonic domain. */
#define QUERN_CANONIC 0

/* (c[0] + c[1] i) + (c[2] + c[3] i) u, where i^2 = -1 and u^2 = 2 + i. Each coordinate is below p. */
typedef struct {
    uint32_t c[4];
} quern_qm31;

/* A point of the circle x^2 + y^2 = 1 over QM31. */
typedef struct {
    quern_qm31 x, y;
} quern_circle_point;

/* A column of QM31 as four M31 columns of one length, one for each coordinate. Where a call takes one slice
 * of QM31 instead, they are interleaved: an array of quern_qm31. */
typedef struct {
    quern_slice coordinates[4];
} quern_secure_column;

#endif
