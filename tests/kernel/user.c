/* A user's kernels for the tests, some of them wrong on purpose. `args` is a count. */
#include "kernels/group/exchange.h"
#include "kernels/lanes/integer.h"
#include "kernels/math.h"

QK_KERNEL(add, u32, 128) {
    QK_BUFFERS((u32, sums)(const u32, terms));
    QK_FOR_LANES (at, left, args) {
        u32x_store(sums + at, left, u32x_load(sums + at, left) + u32x_load(terms + at, left));
    }
}

QK_KERNEL(add_slowly, u32, 128) {
    QK_BUFFERS((u32, sums)(const u32, terms));
    QK_FOR_EACH (at, args) {
        for (u32 k = 0; k < 64; k++)
            qk_atomic_add(sums + at, terms[at] / 64 + (k < terms[at] % 64));
    }
}

QK_KERNEL(add_wrongly, u32, 128) {
    QK_BUFFERS((u32, sums)(const u32, terms));
    QK_FOR_EACH (at, args) {
        sums[at] += terms[at] + (at == 77);
    }
}

QK_KERNEL(overrun, u32, 128) {
    QK_BUFFERS((u32, sums)(const u32, terms));
    QK_FOR_EACH (at, args) {
        sums[at + 1] = terms[at];
    }
}

/* Where a slice lies within its page differs between devices, as the cross-check has its own copies. */
#define PLACE_OF(pointer) ((u32)((u64)(pointer) % 128))

QK_KERNEL(leak_address, u32, 128) {
    QK_BUFFERS((const u32, terms)(u32, sums));
    QK_FOR_EACH (at, args) {
        sums[at] = terms[at] + (at == 5 ? PLACE_OF(sums) : 0);
    }
}

QK_KERNEL(round_differently, u32, 128) {
    QK_BUFFERS((float, roots));
    QK_FOR_EACH (at, args) {
        roots[at] = qk_sqrtf((float)at) + (PLACE_OF(roots) ? 1e-4F : 0);
    }
}

/* One group reverses its items' numbers, each the sum of its table entry and seven inputs. */
QK_KERNEL(use_everything, u32, 1024) {
    QK_BUFFERS((u32, out)(const u32, a)(const u32, b)(const u32, c)(const u32, d)(const u32, e)(const u32, f)(
        const u32, g));
    QK_LOCAL u32 *shared = QK_SHARED(u32);
    QK_PRIVATE(u32, entry);
    QK_FOR_ITEMS (i) {
        QK_OWN(entry, i) = QK_TABLE(u32)[i];
        shared[i] = a[i] + 2 * b[i] + 3 * c[i] + 4 * d[i] + 5 * e[i] + 6 * f[i] + 7 * g[i];
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        out[i] = shared[QK_ITEMS - 1 - i] + QK_OWN(entry, i) * args;
    }
}

QK_KERNEL(trade, u32, 512) {
    QK_BUFFERS((u32, out));
    QK_EXCHANGE_ROOM(u32);
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): groups have whole sub-groups
    QK_EXCHANGE(u32, i, out[i], i + args, i ^ 1);
}

QK_KERNEL(calculate, u32, 1) {
    QK_BUFFERS((float, reals)(u64, integers));
    const float x = -(float)args / 4;
    QK_FOR_ITEMS (i) {
        reals[0] = qk_fabsf(x);
        reals[1] = qk_floorf(x);
        reals[2] = qk_fminf(x, 1);
        reals[3] = qk_fmaxf(x, 1);
        reals[4] = qk_fmaf(x, x, 1);
        reals[5] = qk_sqrtf(-x);
        integers[0] = qk_mul_high(~(u64)0, args);
        integers[1] = qk_leading_zeros(args);
        integers[2] = qk_leading_zeros(i);
    }
}
