mlgo_layer(shapes mlgo_tables_layer)
