mlgo_layer(heuristics)
