mlgo_layer(opencl mlgo_selection_layer ${opencl_library} Threads::Threads)
