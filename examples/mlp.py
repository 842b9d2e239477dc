"""Two dense layers whose weights are packed once, and whose activations stay on the device."""

import numpy as np

import mlgo

rng = np.random.default_rng(0)
x = rng.standard_normal((64, 256), np.float32)
w1 = rng.standard_normal((256, 1024), np.float32) / 16
b1 = rng.standard_normal(1024, np.float32)
w2 = rng.standard_normal((10, 1024), np.float32) / 32  # Stored as PyTorch stores it.

rt = mlgo.Runtime()
first, second = rt.pack(w1), rt.pack(w2.T)

hidden = rt.gemm(rt.to_device(x), first, bias=b1, activation="relu")
y = rt.gemm(hidden, second).numpy()

np.testing.assert_allclose(y, np.maximum(x @ w1 + b1, 0) @ w2.T, atol=1e-4)
print(f"{y.shape} on {rt.device.name}, equal to NumPy's")
print(rt.explain(m=64, n=1024, k=256, rhs="constant"))
