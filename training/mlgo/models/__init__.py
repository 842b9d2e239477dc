"""The GEMM shapes of ONNX models. Import `model_shapes` from `mlgo` itself."""
