"""The interpreter agrees with the host on ordinary code, and catches what it is there to catch.

It runs under amd.sh, whose target it tests. QUERN_PROGRAM is the command of a build.
"""

import ctypes
import functools
import operator
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from unlaunched import code_objects, library_of

TARGET = os.environ["QUERN_AMD_TARGET"]
SAMPLES = Path(__file__).parent / "samples" / "samples.c"
ITEMS = 128
STOPPED = 70

hip = ctypes.CDLL("libamdhip64.so.7")
work = tempfile.TemporaryDirectory()


def compiled(name, *flags):
    path = Path(work.name, name)
    subprocess.run(
        ["clang-19", "-O3", "-fwrapv", "-ffp-contract=off", *flags, SAMPLES, "-o", path], check=True
    )
    return path


@functools.cache
def code_object():
    """clang sums a wave's atomics with DPP here, which tests our reading of DPP against its own."""
    return compiled(
        "samples.co",
        *("-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-nogpulib", "-nogpuinc"),
        *(f"--offload-arch={TARGET}", "-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP"),
    )


def call(name, *arguments):
    assert getattr(hip, name)(*arguments) == 0, name


@functools.cache
def loaded(path):
    module = ctypes.c_void_p()
    call("hipModuleLoadData", ctypes.byref(module), Path(path).read_bytes())
    return module


def launch(path, kernel, words, groups=1, items=ITEMS):
    """Gives the word that each item writes."""
    buffers = (ctypes.c_uint64 * len(words))(*words), (ctypes.c_uint64 * (groups * items))()
    for buffer in buffers:
        call("hipHostRegister", buffer, ctypes.c_size_t(ctypes.sizeof(buffer)), 0)
    function, arguments = ctypes.c_void_p(), (ctypes.c_void_p * 2)(*map(ctypes.addressof, buffers))
    size = ctypes.c_size_t(ctypes.sizeof(arguments))
    extra = (ctypes.c_void_p * 5)(1, ctypes.addressof(arguments), 2, ctypes.addressof(size), 3)
    call("hipModuleGetFunction", ctypes.byref(function), loaded(path), kernel.encode())
    call("hipModuleLaunchKernel", function, groups, 1, 1, items, 1, 1, 0, None, None, extra)
    for buffer in buffers:
        call("hipHostUnregister", buffer)
    return list(buffers[1])


def draws(count):
    """Random words, among which the edges of each type are common."""
    rng = random.Random(1)
    edges = [(2**bits + step) % 2**64 for bits in (0, 7, 8, 15, 16, 31, 32, 63, 64) for step in (-1, 0)]
    return [rng.choice(edges) if rng.random() < 0.3 else rng.getrandbits(64) for _ in range(count)]


class Instructions(unittest.TestCase):
    def test_samples_give_what_the_host_gives(self):
        host = ctypes.CDLL(compiled("samples.so", "-shared", "-fPIC", "-lm"))
        names = {name.decode() for name in re.findall(rb"vector_(\w+)\.kd", code_object().read_bytes())}
        self.assertGreater(len(names), 100)
        words = draws(4 * ITEMS)
        for name in sorted(names):
            function = ctypes.CFUNCTYPE(*[ctypes.c_uint64] * 3)((f"host_{name}", host))
            expected = list(map(function, words[::2], words[1::2]))
            for kind, groups, items in ("vector", 2, ITEMS), ("scalar", 2 * ITEMS, 1):
                with self.subTest(f"{kind}_{name}"):
                    results = launch(code_object(), f"{kind}_{name}", words, groups, items)
                    self.assertEqual([k for k, x in enumerate(results) if x != expected[k]][:5], [])

    def test_atomics_combine_every_item(self):
        for bits in 32, 64:
            words = [word % 2**bits for word in draws(ITEMS)]
            folds = [functools.reduce(fold, words) for fold in (operator.xor, operator.or_, max)]
            expected = [x % 2**bits for x in (sum(words), -sum(words), *folds, sum(words))]
            for space in "global", "shared":
                self.assertEqual(launch(code_object(), f"{space}_atomics_u{bits}", words)[:6], expected)

    def test_lanes_exchange_words(self):
        for mask in 1, 4, 9, 15, 16, 21:
            self.assertEqual(
                launch(code_object(), f"lane_xor_{mask}", range(ITEMS)), [k ^ mask for k in range(ITEMS)]
            )


class Faults(unittest.TestCase):
    def assert_stops(self, kernel, message):
        script = f"import sys, test_interpreter as t; t.launch(sys.argv[1], '{kernel}', range(t.ITEMS))"
        command = [sys.executable, "-B", "-c", script, code_object()]
        environment = {**os.environ, "TMPDIR": work.name}
        result = subprocess.run(
            command, cwd=Path(__file__).parent, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, STOPPED, result.stderr)
        self.assertRegex(result.stderr, f"{message}.*\n.*in kernel {kernel}")

    def test_an_unknown_instruction_stops_the_run(self):
        self.assert_stops("unknown_instruction", "unknown instruction: s_sethalt 1")

    def test_an_access_out_of_bounds_stops_the_run(self):
        self.assert_stops("past_an_allocation", "out of bounds: 8 bytes .* allocation")
        self.assert_stops(
            "past_shared_memory", "out of bounds: 8 bytes at 1024, in 1024 bytes of shared memory"
        )
        self.assert_stops("past_private_memory", "out of bounds: .* of private memory")

    def test_check_catches_a_changed_instruction(self):
        """In a copy of the library, a v_min_u32 of the butterfly becomes the next opcode, v_max_u32."""
        program = os.environ["QUERN_PROGRAM"]
        library = library_of(program)
        original = library.read_bytes()
        image = next(image for image in code_objects(original, TARGET) if b"qk_butterfly.kd" in image)
        start, size = code_of(image, "qk_butterfly")
        v_min_u32 = 0x0E if TARGET.startswith("gfx9") else 0x13
        at = next(k for k in range(start, start + size, 4) if image[k + 3] >> 1 == v_min_u32)
        changed = image[: at + 3] + bytes([image[at + 3] + 2]) + image[at + 4 :]

        folder = Path(work.name, "library")
        folder.mkdir()
        environment = {**os.environ, "LD_LIBRARY_PATH": f"{folder}:{os.environ['LD_LIBRARY_PATH']}"}
        command = [program, "check", "--small", "--device", "hip", "butterfly"]
        results = []
        for contents in original, original.replace(image, changed):
            (folder / library.name).write_bytes(contents)
            results.append(
                subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            )
        self.assertEqual(results[0].returncode, 0, results[0].stderr)
        self.assertNotIn(results[1].returncode, (0, STOPPED))
        self.assertRegex(results[1].stdout + results[1].stderr, "known-answer|differ")


class Build(unittest.TestCase):
    def test_no_reversal_has_hidden_shared_memory(self):
        """clang may move a copied struct there. The metadata is MessagePack, in which 0 is a zero byte."""
        images = code_objects(library_of(os.environ["QUERN_PROGRAM"]).read_bytes(), TARGET)
        sizes = re.findall(rb"\.group_segment_fixed_size(.).*?(qk_\w+)", b"".join(images), re.DOTALL)
        self.assertEqual({size for size, kernel in sizes if kernel == b"qk_reverse"}, {b"\0"})


def code_of(image, kernel):
    """The place and size of a kernel in its code object."""
    path = Path(work.name, "image.co")
    path.write_bytes(image)
    symbols = subprocess.check_output(["nm", "--dynamic", "--print-size", path], text=True)
    address, size = (int(word, 16) for word in re.search(rf"(\w+) (\w+) T {kernel}\n", symbols).groups())
    (table,), (count,) = struct.unpack_from("<Q", image, 32), struct.unpack_from("<H", image, 56)
    segments = struct.iter_unpack("<8xQQ8xQ16x", image[table : table + 56 * count])
    shift = next(offset - first for offset, first, length in segments if 0 <= address - first < length)
    return address + shift, size


if __name__ == "__main__":
    unittest.main()
