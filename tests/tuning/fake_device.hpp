#pragma once

#include <unistd.h>

#include <csignal>
#include <utility>

#include "mlgo/error.hpp"
#include "opencl/status.hpp"
#include "tuning/measure/host_testbed.hpp"
#include "tuning/measure/trial_runner.hpp"

namespace mlgo::tuning {

/// What a fake kernel does, given as its `m0`.
enum Habit : std::uint32_t {
  kSound = 1,
  kHangs,
  kCrashes,
  kDropsATerm,
  kSkipsRaggedColumns,
  kWritesPastTheEnd,
  kDoesNotBuild,
  kWritesNothing,
  // These pass on the ragged shapes.
  kHangsOn64,
  kCrashesOn64,
  kWrongOn64,
  kRefuses64,
  kLacksMemoryOn64,
};

/// A fake kernel takes `time_us` a call, which is given as its `k0`.
inline Choice fake_choice(Habit habit, std::uint32_t time_us = 10) {
  return {{GemmType::Native, habit, 1, time_us}, {}};
}

/// Multiplies on the host, by a clock of its own.
class FakeDevice : public HostTestbed, public Launcher {
 public:
  static constexpr double kWaitMicroseconds = 30;

  FakeDevice() : HostTestbed(DataType::F32) {}

  void build(const Trial& trial) override {
    if (trial.choice.config.m0 == kDoesNotBuild) throw Error(ErrorCode::OpenCL, "syntax error");
  }

  Call prepare(const Trial& trial) override {
    const std::uint32_t habit = trial.choice.config.m0;
    const bool is_64 = trial.workload.shape.m == 64;
    if (habit == kRefuses64 && is_64) throw Error(ErrorCode::Unsupported, "too many rows");
    if (habit == kLacksMemoryOn64 && is_64) opencl::fail(CL_OUT_OF_HOST_MEMORY, "clCreateBuffer");
    return [=, has_run = false](std::size_t /*turn*/) mutable {
      ++calls;
      clock_us_ += trial.choice.config.k0 + std::exchange(next_delay_us, 0);
      while (habit == kHangs || (habit == kHangsOn64 && is_64)) pause();
      if (habit == kCrashes || (habit == kCrashesOn64 && is_64)) raise(SIGABRT);
      if (std::exchange(has_run, true) || habit == kWritesNothing) return;
      multiply(trial.workload.shape, habit == kWrongOn64 && is_64 ? kDropsATerm : habit);
    };
  }

  void finish() override { clock_us_ += kWaitMicroseconds; }

  std::size_t calls = 0;
  double next_delay_us = 0;

 private:
  double now() const override { return clock_us_ / 1e6; }

  void multiply(const Shape& shape, std::uint32_t habit) const {
    const auto [m, n, k, batch] = shape;
    const float* a = data<float>(Operand::A);
    const float* b = data<float>(Operand::B);
    auto* c = data<float>(Operand::C);
    for (std::size_t row = 0; row < std::size_t{batch} * m; ++row) {
      for (std::size_t column = 0; column < (habit == kSkipsRaggedColumns ? n / 4 * 4 : n);
           ++column) {
        float sum = 0;
        for (std::size_t i = habit == kDropsATerm ? 1 : 0; i < k; ++i) {
          sum += a[row * k + i] * b[(row / m * k + i) * n + column];
        }
        c[row * n + column] = sum;
      }
    }
    if (habit == kWritesPastTheEnd) c[std::size_t{batch} * m * n] = 0;
  }

  double clock_us_ = 0;
};

}  // namespace mlgo::tuning
