#pragma once

#include <memory>
#include <type_traits>

#include "mlgo/opencl.hpp"

namespace mlgo::ggml {

/// Shared ownership of an OpenCL object.
template <typename Object>
using Handle = std::shared_ptr<std::remove_pointer_t<Object>>;

}  // namespace mlgo::ggml
