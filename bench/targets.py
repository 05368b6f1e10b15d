"""Fails if a benchmark has missed its target on an H100.

usage: targets.py RESULTS.json

The results are those of `quern bench --device cuda --json`. The drivers of the peers hold their own targets.
"""

import json
import sys
from pathlib import Path

MOST_MS = {
    "sim-qft": 60,
    "sim-qv": 460,
    "sim-layers": 130,
    "sim-sample": 5,
    "sim-read": 300,
    "sim-noise": 1500,
    "sim-noise-small": 60,
    "circle-fft": 0.25,
    "circle-ifft": 0.25,
    "circle-fft-batch": 2.5,
    "circle-ifft-batch": 2.5,
    "merkle-blake2s": 0.98,
    "merkle-poseidon252": 14,
    "circle-eval": 0.08,
    "fri-fold": 0.16,
    "mle-fold": 0.15,
    "msm": 37.5,
    "msm-precomputed": 34,
    "msm-small": 3.3,
    "msm-skewed": 4.5,
    "msm-g2": 32,
    "msm-bls12-381": 85,
    "ntt": 3.7,
    "groth16": 85,
    "groth16-small": 28,
    "groth16-bits": 40,
    "fflonk": 560,
    "fflonk-zksync": 560,
    "fflonk-zksync-16g": 1300,
    "fflonk-zksync-8g": 2500,
    "openvm-segment": 165,
    "stacked-segment": 5,
    "stacked-wide": 2.5,
    "stacked-small": 0.6,
    "sim-gradient": 250,
    "sim-batch": 40,
    "upload": 43,  # 25 GB/s
    "upload-short": 43,
}
LEAST_PER_SECOND = {"uhash": 130e3, "uhash-0.5.1": 150e3, "montgomery": 55e9}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    misses = []
    for row in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["results"]:
        name = row["name"]
        if name in MOST_MS and row["ms"] > MOST_MS[name]:
            misses.append(f"{name} takes {row['ms']:.4g} ms, and may take {MOST_MS[name]}")
        if name in LEAST_PER_SECOND and row["per_second"] < LEAST_PER_SECOND[name]:
            misses.append(f"{name} does {row['per_second']:.4g} a second, under {LEAST_PER_SECOND[name]:g}")
    sys.exit("\n".join(misses) or None)


if __name__ == "__main__":
    main()
