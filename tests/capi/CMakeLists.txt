mlgo_test(capi mlgo::mlgo)
# The products are tiny, so optimising their kernels would take far longer than running them.
set_property(TEST capi PROPERTY ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
             POCL_WORK_GROUP_SPECIALIZATION=0)
