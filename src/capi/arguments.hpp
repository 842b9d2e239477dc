#pragma once

#include <string>

#include "mlgo/error.hpp"
#include "mlgo/mlgo.h"
#include "mlgo/runtime.hpp"

struct mlgo_runtime {
  mlgo::Runtime runtime;
};

struct mlgo_plan {
  mlgo::Plan plan;
  std::string explanation;
};

struct mlgo_packed_rhs {
  mlgo::PackedRhs weights;
};

/// Checks the C API's arguments and turns them into the C++ API's.
namespace mlgo::capi {

template <typename T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw Error(ErrorCode::InvalidArgument, std::string(name) + " is NULL");
  return *pointer;
}

Options to_options(const mlgo_options* options);
Problem to_problem(const mlgo_problem* problem);
Operands to_operands(const mlgo_operands* operands);
BlockWeights to_block_weights(const mlgo_block_weights* weights);
Buffer to_buffer(const mlgo_buffer& buffer);
Events to_events(cl_uint wait_count, const cl_event* wait, cl_event* done);

}  // namespace mlgo::capi
