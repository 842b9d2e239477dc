mlgo_layer(base)
