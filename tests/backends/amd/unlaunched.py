"""Fails unless the interpreter's log of launches has every kernel that a build has for a target.

usage: unlaunched.py QUERN TARGET LOG
"""

import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path


def library_of(program):
    """The libquern that the program loads."""
    libraries = subprocess.check_output(["ldd", program], text=True)
    return Path(re.search(r"libquern\.so\S* => (.+) \(", libraries)[1])


def code_objects(binary, target):
    """The ELF files for AMD's machine, 224, within these bytes. Each ends with its table of sections."""
    for match in re.finditer(rb"\x7fELF.{14}\xe0\0", binary, re.DOTALL):
        table, entry_bytes, entries = struct.unpack_from("<40xQ10xHH", binary, match.start())
        image = binary[match.start() : match.start() + table + entry_bytes * entries]
        if f"amdhsa--{target}".encode() in image:
            yield image


def main(program, target, log):
    launched = set(Path(log).read_text().splitlines())
    total, missing = 0, []
    for image in code_objects(library_of(program).read_bytes() + Path(program).read_bytes(), target):
        kernels = sorted({name.decode() for name in re.findall(rb"(qk_\w+)\.kd\0", image)})
        total += len(kernels)
        if idle := [name for name in kernels if f"{zlib.adler32(image)} {name}" not in launched]:
            missing.append(f"  {', '.join(idle)}, of the module with {', '.join(kernels)}")
    if total == 0:
        sys.exit(f"{program} has no code for {target}")
    if missing:
        sys.exit("\n".join([f"Never launched on {target}; add a --small case in cli/cases/ for:", *missing]))
    print(f"All {total} kernels were launched on {target}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
