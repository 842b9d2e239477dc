#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "types/element.hpp"

namespace mlgo::types {

/// Rows of weights as a file holds them, made up on the host to check kernels with.
class StoredBlocks {
 public:
  enum class Values : bool {
    Any,    ///< Scales of either sign and many sizes, with weights of about 1 at most.
    Whole,  ///< Whole numbers of at most 8 bits, which every kernel multiplies exactly.
  };

  /// The same seed gives the same rows, and a row does not depend on how many follow it.
  StoredBlocks(const Element& element, std::size_t rows, std::size_t k, unsigned seed,
               Values values);

  const std::vector<unsigned char>& bytes() const { return bytes_; }
  std::vector<double> weights(std::size_t row) const;

 private:
  struct Entry {
    std::size_t record;   ///< Its first byte.
    std::uint32_t index;  ///< Among the field's values there.
  };

  Entry entry_of(const BitField& field, std::size_t row, std::uint32_t k) const;
  std::uint32_t get(const BitField& field, std::size_t row, std::uint32_t k) const;
  void fill(const BitField& field, std::size_t row, const std::function<std::uint32_t()>& value);

  const BlockFormat* format_;
  std::size_t k_;
  std::vector<std::size_t> starts_;  ///< Of each array.
  std::vector<unsigned char> bytes_;
  std::vector<std::uint32_t> code_positions_;  ///< Of each bit of each code in a record.
};

}  // namespace mlgo::types
