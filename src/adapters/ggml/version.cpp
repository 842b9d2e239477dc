#include "adapters/ggml/version.hpp"

#include <ggml.h>

#include <string>
#include <string_view>

#include "mlgo/error.hpp"

// An old ggml has no such function, and should get our message rather than the loader's.
#pragma weak ggml_version

namespace mlgo::ggml {
namespace {

/// The first of the releases that are known to share this one's binary interface.
std::string_view interface_of(std::string_view version) {
  return version == "0.12.0" ? "0.11.1" : version;
}

/// llama.cpp adds operations between releases of ggml, which renumbers those after them.
bool has_our_numbers() {
  return ggml_op_name(GGML_OP_ROPE) == std::string_view("ROPE") &&
         ggml_op_name(GGML_OP_FLASH_ATTN_EXT) == std::string_view("FLASH_ATTN_EXT") &&
         ggml_op_name(GGML_OP_GLU) == std::string_view("GLU");
}

}  // namespace

void require_matching_ggml() {
  const std::string found = &ggml_version != nullptr ? ggml_version() : "of no version";
  const bool is_known = interface_of(found) == interface_of(MLGO_GGML_VERSION);
  if (is_known && has_our_numbers()) return;
  throw Error(ErrorCode::Unsupported,
              "it was built for ggml " MLGO_GGML_VERSION ", and this program has ggml " + found +
                  (is_known ? " with other operations" : "") +
                  ". Build it again, with MLGO_GGML_SOURCE set to this program's source");
}

}  // namespace mlgo::ggml
