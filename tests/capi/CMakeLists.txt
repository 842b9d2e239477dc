mlgo_test(capi mlgo::mlgo)
