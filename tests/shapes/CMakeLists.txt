mlgo_test(shapes mlgo_shapes_layer)
mlgo_benchmark(shapes)
