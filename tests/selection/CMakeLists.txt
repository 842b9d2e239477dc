find_package(Threads REQUIRED)
mlgo_test(selection mlgo_selection_layer Threads::Threads)
