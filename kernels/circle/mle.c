/* Multilinear folds, eq tables and GKR over QM31. */
#include "kernels/field/qm31.h"

#include "kernels/sumcheck/gkr.h"
