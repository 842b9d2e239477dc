mlgo_layer(selection mlgo_heuristics_layer)

file(GLOB shipped CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/heuristics/*.mlgo")
mlgo_embed(mlgo_selection_layer shipped_heuristics "${PROJECT_SOURCE_DIR}/heuristics" ${shipped})
