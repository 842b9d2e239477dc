#pragma once

#include <ggml-backend.h>

#include "adapters/ggml/device_context.hpp"

namespace mlgo::ggml {

/// What runs the graphs of one llama.cpp context. Null, with the cause logged, if there is none.
ggml_backend_t make_backend(DeviceContext& context);

}  // namespace mlgo::ggml
