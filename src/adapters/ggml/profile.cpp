#include "adapters/ggml/profile.hpp"

#include <cinttypes>
#include <cstdio>

#include "adapters/ggml/errors.hpp"

namespace mlgo::ggml {
namespace {

cl_ulong time_of(const Handle<cl_event>& event, cl_profiling_info moment) {
  cl_ulong nanoseconds = 0;
  check(clGetEventProfilingInfo(event.get(), moment, sizeof nanoseconds, &nanoseconds, nullptr),
        "clGetEventProfilingInfo");
  return nanoseconds;
}

}  // namespace

Profile::~Profile() {
  if (totals_.empty()) return;
  std::fprintf(stderr, "%8s %10s %10s %10s  %s\n", "runs", "total ms", "step us", "kernel us",
               "step");
  for (const auto& [name, total] : totals_) {
    std::fprintf(stderr, "%8" PRIu64 " %10.2f %10.1f %10.1f  %s\n", total.runs,
                 total.elapsed_ns / 1e6, total.elapsed_ns / 1e3 / total.runs,
                 total.last_kernel_ns / 1e3 / total.runs, name.c_str());
  }
}

void Profile::run(Engine& engine, const std::vector<Step>& steps) {
  std::vector<Handle<cl_event>> events(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    cl_event event = nullptr;
    steps[i].enqueue(&event);
    if (event != nullptr) events[i].reset(event, clReleaseEvent);
  }
  engine.finish();

  cl_ulong previous_end = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!events[i]) continue;
    const cl_ulong start = time_of(events[i], CL_PROFILING_COMMAND_START);
    const cl_ulong end = time_of(events[i], CL_PROFILING_COMMAND_END);
    Total& total = totals_[steps[i].name];
    ++total.runs;
    total.last_kernel_ns += end - start;
    total.elapsed_ns += end - (previous_end != 0 ? previous_end : start);
    previous_end = end;
  }
}

}  // namespace mlgo::ggml
