/* How long a setup and a proof take on a CPU and on a GPU. docs/performance.md has the measurements. */
#include "runtime/estimate.h"
#include "quern/fflonk.h"

#include <math.h>
#include <sys/stat.h>

/* A pipe can be read only once, so its circuit is taken to be large. A missing file has no work. */
static double rows_in(const char *path, double bytes_per_row) {
    struct stat facts;
    if (!path || stat(path, &facts) != 0)
        return 0;
    return S_ISREG(facts.st_mode) ? (double)facts.st_size / bytes_per_row : 0x1p23;
}

quern_estimate quern_fflonk_setup_estimate(const char *r1cs_path, unsigned threads) {
    const double rows = rows_in(r1cs_path, 70), core_row = 77e-6, gpu_row = 4.5e-6;
    return (quern_estimate){rows * (gpu_row + core_row / qn_curve_cores_for(threads)), rows * gpu_row};
}

quern_estimate quern_fflonk_prove_estimate(const char *zkey_path, unsigned threads) {
    /* An MSM's time grows a little more slowly than its size. */
    const double rows = rows_in(zkey_path, 2332), core_seconds = 6.5e-4 * pow(rows, 0.85), gpu_row = 4e-7;
    return (quern_estimate){core_seconds / qn_curve_cores_for(threads), rows * gpu_row};
}
