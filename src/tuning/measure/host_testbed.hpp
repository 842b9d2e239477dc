#pragma once

#include <array>
#include <memory>
#include <new>

#include "tuning/measure/testbed.hpp"

namespace mlgo::tuning {

/// A testbed in the host's memory, for calls that finish before they return.
class HostTestbed : public Testbed {
 public:
  using Testbed::Testbed;

  template <typename Element = unsigned char>
  Element* data(Operand operand) const {
    return static_cast<Element*>(memory_[static_cast<std::size_t>(operand)].get());
  }

  void finish() override {}

 private:
  static constexpr std::align_val_t kPageAlignment{4096};

  struct Free {
    void operator()(void* memory) const { operator delete(memory, kPageAlignment); }
  };

  void allocate(Operand operand, std::size_t size) override;
  void write(Operand operand, const Bytes& start) override;
  void repeat_start(Operand operand, std::size_t size, std::size_t at) override;
  void poison_result(const Lattice& lattice) override;
  void read_result(const Lattice& lattice, Bytes& elements) override;

  unsigned char* result_at(const Lattice& lattice, std::size_t sample) const;

  std::array<std::unique_ptr<void, Free>, 3> memory_;
};

}  // namespace mlgo::tuning
