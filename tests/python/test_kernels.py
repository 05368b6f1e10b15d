"""Users' kernels, on QUERN_DEVICE."""

import ctypes
import gc
import threading
import time
import unittest
import uuid
import warnings

import numpy as np

import quern
from common import ROOT
from quern.kernel import Buffer, Module, read, tune, update, write

SOURCE = ROOT / "tests/kernel/for_bindings.c"


def kernel(name, **options):
    return Module(SOURCE, quern.Context(**options)).kernel(name)


def numbers(count):
    return {"args": (np.uint64(count), np.float32(2)), "count": count}


def floats(count, seed=0):
    return np.random.default_rng(seed).integers(-999, 999, count).astype(np.float32)


def lends_pointers(context):
    return not context.device.id.startswith("opencl")


class Foreign:
    """An array of another library's, which speaks only DLPack."""

    def __init__(self, array):
        self.array, self.streams = array, []

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, *, stream, **options):
        self.streams.append(stream)
        return self.array.__dlpack__(stream=stream, **options)


class OldForeign(Foreign):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


class Kernels(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.module = Module(SOURCE)
        cls.context, cls.saxpy = cls.module.context, cls.module.kernel("saxpy")

    def test_numpy_arrays_of_any_size_and_layout_get_their_results(self):
        layouts = [
            lambda a: a[: len(a) // 2],
            lambda a: a[1 : len(a) // 2 + 1],
            lambda a: a[::-2],
            lambda a: a[: len(a) // 2].reshape(-1, 1 + (len(a) % 4 == 0)).T,
        ]
        for count in (0, 1, 257, 1000, 3_000_000):
            for layout in layouts:
                whole, x = floats(2 * count), layout(floats(2 * count, 1))
                expected = whole.copy()
                layout(expected)[...] += 2 * x
                self.saxpy(update(layout(whole)), read(x), **numbers(count))
                np.testing.assert_array_equal(whole, expected)

    def test_arguments_are_laid_out_as_c_does(self):
        class Args(ctypes.Structure):
            _fields_ = [("count", ctypes.c_uint64), ("a", ctypes.c_float)]

        record = np.array((3, 2), np.dtype("u8,f4", align=True))
        for args in (
            Args(3, 2),
            bytes(Args(3, 2)),
            record,
            record[()],
            (np.array([3], np.uint64), np.float32(2)),
        ):
            y = np.ones(3, np.float32)
            self.saxpy(update(y), read(y.copy()), args=args, count=3)
            self.assertEqual(y.tolist(), [3, 3, 3])

    def test_a_table_and_shared_memory(self):
        out, keys = np.empty(4, np.uint32), np.array([2, 0, 1, 2], np.uint32)
        table = np.array([10, 0, 20, 0, 30], np.uint32)[::2]
        self.module.kernel("look_up")(write(out), read(keys), args=np.uint32(4), count=4, table=table)
        self.assertEqual(out.tolist(), [30, 10, 20, 30])
        self.module.kernel("reverse")(update(out), args=np.uint32(1), groups=2, items=2, shared_bytes=8)
        self.assertEqual(out.tolist(), [11, 31, 31, 21])

    def test_a_bound_launch_reads_its_operands_each_time(self):
        x, y = np.ones(8, np.float32), Buffer((3, 4), np.float32, self.context)
        y.clear()
        launch = self.saxpy.bind(update(y[1:][1:]), read(x[::2]), **numbers(4))
        launch()
        x[:] = 10
        launch()
        self.assertEqual(y.read().tolist(), [[0] * 4, [0] * 4, [22] * 4])
        self.assertEqual(y[-1:].read(np.empty((1, 8), np.float32)[:, ::2]).tolist(), [[22] * 4])

    def test_a_launch_outlives_all_that_it_was_made_from(self):
        saxpy = kernel("saxpy")
        y = np.ones(4, np.float32)
        launch = saxpy.bind(update(y), read(Buffer.from_array(y, saxpy.context)), **numbers(4))
        del saxpy
        gc.collect()
        launch()
        self.assertEqual(y.tolist(), [3] * 4)

    def test_dlpack_arrays_on_the_host(self):
        for lender in (Foreign, OldForeign):
            for start in (0, 1):
                y, x = floats(101), floats(100, 1)
                expected = y[start : start + 100] + 2 * x
                self.saxpy(update(lender(y[start : start + 100])), read(lender(x)), **numbers(100))
                np.testing.assert_array_equal(y[start : start + 100], expected)

    def test_dlpack_arrays_on_the_device_are_used_in_place_and_told_the_stream(self):
        y = Buffer.from_array(floats(101), quern.Context())
        if not lends_pointers(self.context):
            with self.assertRaisesRegex(quern.InvalidError, "cannot reach"):
                self.saxpy(update(Foreign(y)), read(floats(101)), **numbers(101))
            return
        expected, x = floats(101), floats(100, 1)
        for start in (0, 1):
            lent = Foreign(y[start : start + 100])
            self.saxpy(update(lent), read(x), **numbers(100))
            expected[start : start + 100] += 2 * x
            self.assertEqual(lent.streams, [self.context.stream if self.context.device.is_gpu else None])
        np.testing.assert_array_equal(y.read(), expected)
        self.assertFalse(y.context._loans)

    def test_a_buffer_is_lent_with_its_shape_and_type(self):
        for dtype in (np.uint8, np.int32, np.float64, np.complex64, np.bool_):
            array = np.arange(24).reshape(4, 3, 2).astype(dtype)
            copy = np.from_dlpack(Buffer.from_array(array, self.context)[1:], device="cpu", copy=True)
            np.testing.assert_array_equal(copy, array[1:], strict=True)
        buffer = Buffer.from_array(np.ones(4, np.uint32), quern.Context("cpu"))
        shared = np.from_dlpack(buffer[2:])
        buffer.write(np.arange(4, dtype=np.uint8))
        del buffer
        self.assertEqual(shared.tolist(), [2, 3])

    def test_mistakes_are_refused_and_change_nothing(self):
        y, x, frozen = floats(8), floats(8), floats(8)
        frozen.flags.writeable = False
        elsewhere = Buffer(8, np.float32, quern.Context("cpu"))
        for operands, changes, error, words in [
            ((update(y), read(y[4:])), {}, ValueError, "overlaps"),
            ((update(y),), {}, ValueError, "2 buffers"),
            ((update(y), *[read(x)] * 8), {}, ValueError, "at most 8"),
            ((read(y), read(x)), {}, ValueError, "const"),
            ((y, x), {}, TypeError, "mark each"),
            ((update(Foreign(frozen)), read(x)), {}, BufferError, "read-only"),
            ((update(y), read(Foreign(floats(16)[::2]))), {}, BufferError, "contiguous"),
            ((update(y), read(elsewhere)), {}, ValueError, "another context"),
            ((update(y), read(x)), {"args": (8, 2.0)}, TypeError, "no C type"),
            ((update(y), read(x)), {"args": np.uint32(8)}, ValueError, "16 bytes"),
            ((update(y), read(x)), {"count": -1}, ValueError, "negative"),
            ((update(y), read(x)), {"items": 512}, ValueError, "256"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(error, words):
                self.saxpy(*operands, **numbers(8) | changes)
        np.testing.assert_array_equal(y, x)
        for array, words in [
            ([1.0], "list"),
            (x.astype(">f4"), "byte order"),
            (x.astype(object), "object"),
            (frozen, "read-only"),
        ]:
            with self.assertRaisesRegex((TypeError, ValueError), words):
                update(array)
        with self.assertRaisesRegex(TypeError, "safe"):
            elsewhere.write(np.ones(8))
        with self.assertRaisesRegex(quern.InvalidError, "no kernel daxpy"):
            self.module.kernel("daxpy")

    def test_a_complaint_has_the_users_name_and_line(self):
        text = '#include "kernels/language.h"\n#include "own.h"\n'
        text += "QK_KERNEL(k, u32, 1) {\n  QK_BUFFERS((u32, out));\n  out[0] = SEVEN;\n}\n"
        with self.assertRaisesRegex(quern.InvalidError, r"mine\.c[:(]5\b.*SEVEN"):
            Module(text, self.context, name="mine.c", headers={"own.h": ""})
        out = np.zeros(1, np.uint32)
        Module(text, self.context, headers={"own.h": "#define SEVEN 7"}).kernel("k")(
            write(out), args=np.uint32(0), groups=1
        )
        self.assertEqual(out[0], 7)

    def test_guard_words_catch_an_overrun(self):
        whole = np.zeros(8, np.uint32)
        with self.assertRaisesRegex(quern.MismatchError, "outside"):
            kernel("overrun", guard_buffers=True)(update(whole[:4]), args=np.uint32(4), count=4)
        self.assertFalse(whole.any())

    def test_the_cross_check_passes_a_right_kernel_and_catches_a_wrong_one(self):
        module = Module(SOURCE, quern.Context(cross_check="cpu:baseline"))
        y = np.ones(1000, np.float32)
        module.kernel("saxpy")(update(y), read(y.copy()), **numbers(1000))
        self.assertTrue((y == 3).all())
        if (
            module.context.device.detail == quern.Context("cpu:baseline").device.detail
            or "NEON" in module.context.device.detail
        ):
            self.skipTest("the two devices have one width of lanes")
        wrong, out = module.kernel("unportable"), np.empty(9, np.uint32)
        wrong(write(out, compare="none"), args=np.uint32(9), count=9)
        with self.assertRaises(quern.MismatchError):
            wrong(write(out), args=np.uint32(9), count=9)

    def test_arrays_past_the_budget_fall_back_or_fail(self):
        count = 1 << 20
        y, x = floats(count), floats(count, 1)
        expected = y + 2 * x
        saxpy = kernel("saxpy", memory_limit=1 << 20)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            saxpy(update(y), read(x), **numbers(count))
        np.testing.assert_array_equal(y, expected)
        if saxpy.context.device.id.startswith("cpu"):
            self.assertFalse(caught)  # they were used in place
            return
        self.assertIn("ran on the CPU", str(caught[-1].message))
        with self.assertRaises(MemoryError):
            kernel("saxpy", memory_limit=1 << 20, on_pressure="fail")(update(y), read(x), **numbers(count))

    def test_the_tuner_picks_a_launch_and_changes_no_array(self):
        y, x = floats(20000)[::2], floats(10000, 1)
        before = y.copy()
        launches = [
            self.saxpy.bind(update(y), read(x), items=items, **numbers(10000)) for items in (1, 64, 256)
        ]
        best = tune(launches)
        self.assertIn(best, launches)
        np.testing.assert_array_equal(y, before)
        best()
        np.testing.assert_array_equal(y, before + 2 * x)

    def test_the_tuner_catches_launches_that_differ(self):
        wrong, out = self.module.kernel("unportable"), np.empty(99, np.uint32)
        with self.assertRaises(quern.MismatchError):
            tune(wrong.bind(write(out), args=np.uint32(99), count=99, items=items) for items in (32, 64))
        with self.assertRaises(quern.InvalidError):
            tune([])

    def test_other_threads_run_during_a_compilation(self):
        text = SOURCE.read_text().replace("saxpy", f"k{uuid.uuid4().hex}")
        compiling = threading.Thread(target=Module, args=(text, "cpu"))
        turns = 0
        compiling.start()
        while compiling.is_alive():
            time.sleep(1e-4)
            turns += 1
        self.assertGreater(turns, 3)

    def test_a_device_tells_its_limits(self):
        device = self.context.device
        self.assertTrue(device.largest_group >= 64 and device.shared_bytes >= 16384)
        cpu = quern.devices()[-1]
        self.assertEqual((cpu.id, cpu.uuid, cpu.pci_address, cpu.wave_width), ("cpu", None, None, 1))
