#include "tuning/measure/testbed.hpp"

#include <algorithm>
#include <cmath>

namespace mlgo::tuning {

void Testbed::reserve(const Workload& workload) {
  grow(Operand::A, workload.bytes(Operand::A));
  if (!workload.has_blocks()) grow(Operand::B, workload.bytes(Operand::B));
  grow(Operand::C, workload.bytes(Operand::C) + result_bytes(kGuardElements));
}

void Testbed::grow(Operand operand, std::size_t size) {
  std::size_t& held = sizes_[static_cast<std::size_t>(operand)];
  if (size <= held) return;
  const Bytes period = period_bytes(dtype_, operand);
  // Room to spare saves refills, but must stay within the buffer size that every device allows.
  constexpr std::size_t kAlwaysAllowed = 128 << 20;
  size = std::max({size, period.size(), std::min(2 * held, kAlwaysAllowed)});
  held = 0;
  allocate(operand, size);
  // C is filled too, so that no timed call is the first to touch a page.
  write(operand, period);
  for (std::size_t filled = period.size(); filled < size; filled *= 2) {
    repeat_start(operand, std::min(filled, size - filled), filled);
  }
  finish();
  held = size;
}

Check Testbed::check(const Call& call, const Reference& reference) {
  poison_result(reference.lattice());
  finish();
  const double start = now();
  call(0);
  finish();
  const double time_us = (now() - start) * 1e6;
  Bytes elements(result_bytes(reference.lattice().count));
  read_result(reference.lattice(), elements);
  return {reference.mismatch(elements), time_us};
}

double Testbed::time(const Call& call, std::size_t calls) {
  const double start = now();
  for (std::size_t i = 0; i < calls; ++i) call(turn_++);
  finish();
  return (now() - start) * 1e6 / static_cast<double>(calls);
}

std::size_t calls_to_fill(double batch_us, double time_us) {
  return static_cast<std::size_t>(std::ceil(batch_us / std::max(time_us, 4.0)));
}

}  // namespace mlgo::tuning
