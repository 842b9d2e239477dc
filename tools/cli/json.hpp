#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "mlgo/launch.hpp"
#include "mlgo/query.hpp"

namespace mlgo::cli {

using Json = nlohmann::ordered_json;

/// Paths, metadata and a driver's names need not be valid UTF-8.
inline std::string text_of(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json fields_of(const Shape& shape) {
  return {{"m", shape.m}, {"n", shape.n}, {"k", shape.k}, {"b", shape.b}};
}

inline Json fields_of(const Choice& choice) {
  return {{"config", to_string(choice.config)}, {"launch", to_string(choice.launch)}};
}

}  // namespace mlgo::cli
