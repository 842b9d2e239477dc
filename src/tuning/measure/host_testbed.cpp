#include "tuning/measure/host_testbed.hpp"

#include <cstring>

namespace mlgo::tuning {

void HostTestbed::allocate(Operand operand, std::size_t size) {
  auto& memory = memory_[static_cast<std::size_t>(operand)];
  memory.reset();
  memory.reset(operator new(size, kPageAlignment));
}

void HostTestbed::write(Operand operand, const Bytes& start) {
  std::memcpy(data(operand), start.data(), start.size());
}

void HostTestbed::repeat_start(Operand operand, std::size_t size, std::size_t at) {
  std::memcpy(data(operand) + at, data(operand), size);
}

unsigned char* HostTestbed::result_at(const Lattice& lattice, std::size_t sample) const {
  return data(Operand::C) + result_bytes(lattice.index(sample));
}

void HostTestbed::poison_result(const Lattice& lattice) {
  for (std::size_t i = 0; i < lattice.count; ++i) {
    std::memset(result_at(lattice, i), kPoison, result_bytes(1));
  }
}

void HostTestbed::read_result(const Lattice& lattice, Bytes& elements) {
  for (std::size_t i = 0; i < lattice.count; ++i) {
    std::memcpy(&elements[result_bytes(i)], result_at(lattice, i), result_bytes(1));
  }
}

}  // namespace mlgo::tuning
