mlgo_layer(types mlgo_base_layer)
