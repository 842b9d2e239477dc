mlgo_layer(opencl mlgo_selection_layer OpenCL::OpenCL Threads::Threads)
