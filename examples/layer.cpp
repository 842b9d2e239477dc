// A dense layer, relu(x·W + bias), whose weights are packed once and then serve any number of rows.

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <vector>

#include <mlgo/error.hpp>
#include <mlgo/runtime.hpp>

namespace {

constexpr std::size_t kInputs = 96;
constexpr std::size_t kOutputs = 200;

// Small whole numbers, whose products are exact in any order of summation.
std::vector<float> pattern(std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i * i % 7) - 2;
  return values;
}

cl_mem upload(const mlgo::Runtime& runtime, std::vector<float> values) {
  return clCreateBuffer(runtime.context(), CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                        values.data(), nullptr);
}

std::vector<float> layer_on_host(std::size_t rows) {
  const std::vector<float> x = pattern(rows * kInputs);
  const std::vector<float> weights = pattern(kInputs * kOutputs);
  const std::vector<float> bias = pattern(kOutputs);
  std::vector<float> y;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < kOutputs; ++column) {
      float sum = bias[column];
      for (std::size_t i = 0; i < kInputs; ++i) {
        sum += x[row * kInputs + i] * weights[i * kOutputs + column];
      }
      y.push_back(std::max(sum, 0.0f));
    }
  }
  return y;
}

bool run_layer() {
  // With a context of your own: mlgo::Runtime runtime(context, device);
  const mlgo::Runtime runtime;
  cl_command_queue queue = runtime.queue();
  std::cout << runtime.device().name << '\n';

  mlgo::Problem problem;
  problem.n = kOutputs;
  problem.k = kInputs;
  problem.activation = mlgo::Activation::Relu;

  cl_mem unpacked = upload(runtime, pattern(kInputs * kOutputs));
  const mlgo::PackedRhs weights = runtime.pack(queue, problem, unpacked);
  clReleaseMemObject(unpacked);

  mlgo::Operands operands;
  operands.packed_b = &weights;
  operands.bias = upload(runtime, pattern(kOutputs));

  bool all_right = true;
  for (const std::size_t rows : {1, 150}) {
    problem.m = rows;
    const mlgo::Plan plan = runtime.plan(problem, weights);

    std::vector<float> y(rows * kOutputs);
    operands.a = upload(runtime, pattern(rows * kInputs));
    operands.c = upload(runtime, y);
    plan.run(queue, operands);
    clEnqueueReadBuffer(queue, operands.c.memory, CL_TRUE, 0, y.size() * sizeof(float), y.data(), 0,
                        nullptr, nullptr);
    clReleaseMemObject(operands.a.memory);
    clReleaseMemObject(operands.c.memory);

    const bool right = y == layer_on_host(rows);
    std::cout << '\n' << to_string(plan.explanation()) << (right ? "\nright\n" : "\nWRONG\n");
    all_right = all_right && right;
  }
  clReleaseMemObject(operands.bias.memory);
  return all_right;
}

}  // namespace

int main() {
  try {
    return run_layer() ? 0 : 1;
  } catch (const mlgo::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
