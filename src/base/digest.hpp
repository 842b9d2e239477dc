#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mlgo {

/// 64-bit FNV-1a, as 16 hex digits. It tells accidents apart; it does not resist forgery.
inline std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  std::string text(16, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, hash >>= 4) {
    *digit = "0123456789abcdef"[hash % 16];
  }
  return text;
}

}  // namespace mlgo
