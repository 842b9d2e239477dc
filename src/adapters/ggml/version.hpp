#pragma once

namespace mlgo::ggml {

/// Throws unless the ggml in this process has the structs and the operation numbers of the one
/// that we were built against. ggml's own API version stays the same when those change.
void require_matching_ggml();

}  // namespace mlgo::ggml
