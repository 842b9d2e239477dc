"""The GEMM shapes of ONNX models."""
