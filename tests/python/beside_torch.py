"""quern and PyTorch in one process, on QUERN_DEVICE. ci/release runs this, as PyTorch is a large download."""

import unittest

import numpy as np
import torch

import quern
from common import WORK_AND_FORK, run_python
from quern.kernel import Buffer, read, update
from test_kernels import kernel, numbers
from test_simulator import H, applied, scrambled


class Torch(unittest.TestCase):
    def test_a_tensor_is_the_state(self):
        for qubits, dtype in [(5, np.complex128), (16, np.complex128), (16, np.complex64)]:
            sim, state = scrambled(qubits, dtype=dtype)
            tensor = torch.from_dlpack(sim)
            self.assertEqual(tensor.device.type != "cpu", sim.context.device.is_gpu)
            self.assertEqual(tensor.data_ptr(), torch.from_dlpack(sim).data_ptr())
            copy = torch.from_dlpack(sim.__dlpack__(copy=True))
            self.assertEqual(copy.device, tensor.device)
            tensor *= 1j
            np.testing.assert_allclose(copy.cpu().numpy(), state, atol=1e-6)
            np.testing.assert_allclose(tensor.cpu().numpy(), 1j * state, atol=1e-6)  # which also waits
            sim.gate(H, [qubits - 1])
            del sim
            np.testing.assert_allclose(tensor.cpu().numpy(), applied(1j * state, H, [qubits - 1]), atol=1e-6)

    def test_a_kernel_follows_the_work_on_a_tensors_stream(self):
        saxpy, count = kernel("saxpy"), 1 << 24
        buffer = Buffer(count, np.float32, saxpy.context)
        y = torch.from_dlpack(buffer)
        x = torch.zeros_like(y)
        y.fill_(1)
        for _ in range(100):
            x += 1
        saxpy(update(y), read(x), **numbers(count))
        self.assertTrue(y.eq(201).all())
        saxpy(update(buffer), read(Buffer.from_array(x.cpu(), saxpy.context)), **numbers(count))
        self.assertTrue(y.eq(401).all())

    def test_both_compute_in_either_order_and_after_a_fork(self):
        script = """
import torch
def product():
    return float((torch.ones(600, 600) @ torch.ones(600, 600)).eq(600).double().mean())
print(work(), product(), in_child(work), work())
"""
        for first in ("", "import torch\n"):
            self.assertEqual(
                run_python(first + WORK_AND_FORK + script).split(), ["0.64", "1.0", "0.64", "0.64"]
            )


if __name__ == "__main__":
    print("on", quern.Context().device.id)
    unittest.main()
