#pragma once

#include <ggml-backend-impl.h>

namespace mlgo::ggml {

/// ggml's interface to device memory. The type's context is a `DeviceContext`.
ggml_backend_buffer_type_i device_buffer_interface();
bool is_device_buffer(ggml_backend_buffer_t buffer);

/// The same for host memory that the driver has pinned, which copies several times faster.
ggml_backend_buffer_type_i pinned_buffer_interface();

}  // namespace mlgo::ggml
