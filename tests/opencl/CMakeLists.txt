mlgo_test(opencl mlgo_opencl_layer)
