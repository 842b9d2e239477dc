#include <cstdio>
#include <exception>
#include <new>

#include "capi/arguments.hpp"

namespace {

using mlgo::capi::required;
using mlgo::capi::to_block_weights;
using mlgo::capi::to_buffer;
using mlgo::capi::to_events;
using mlgo::capi::to_operands;
using mlgo::capi::to_problem;

static_assert(MLGO_INVALID_ARGUMENT == static_cast<int>(mlgo::ErrorCode::InvalidArgument));
static_assert(MLGO_OPENCL_ERROR == static_cast<int>(mlgo::ErrorCode::OpenCL));

// A fixed size, so that reporting a failure cannot fail. It has room for a compiler's log.
thread_local char last_error[4096];

mlgo_status fail(mlgo_status status, const char* function, const char* cause) noexcept {
  std::snprintf(last_error, sizeof last_error, "%s: %s", function, cause);
  return status;
}

// No exception may reach a C caller.
template <typename Body>
mlgo_status guarded(const char* function, const Body& body) noexcept {
  try {
    body();
    return MLGO_OK;
  } catch (const mlgo::Error& error) {
    return fail(static_cast<mlgo_status>(error.code()), function, error.what());
  } catch (const std::bad_alloc&) {
    return fail(MLGO_OUT_OF_MEMORY, function, "out of host memory");
  } catch (const std::exception& error) {
    return fail(MLGO_INTERNAL_ERROR, function, error.what());
  } catch (...) {
    return fail(MLGO_INTERNAL_ERROR, function, "an unknown exception");
  }
}

template <typename Object, typename Make>
mlgo_status create(const char* function, Object** result, const Make& make) noexcept {
  return guarded(function, [&] {
    required(result, "the last argument") = nullptr;
    *result = new Object(make());
  });
}

}  // namespace

const char* mlgo_version(void) { return MLGO_VERSION; }

const char* mlgo_last_error(void) { return last_error; }

mlgo_status mlgo_runtime_create(cl_context context, cl_device_id device,
                                const mlgo_options* options, mlgo_runtime** runtime) {
  return create(__func__, runtime, [&] {
    if ((context == nullptr) != (device == nullptr)) {
      throw mlgo::Error(mlgo::ErrorCode::InvalidArgument,
                        "give both a context and a device, or neither");
    }
    const mlgo::Options given = mlgo::capi::to_options(options);
    return mlgo_runtime{context == nullptr ? mlgo::Runtime(given)
                                           : mlgo::Runtime(context, device, given)};
  });
}

void mlgo_runtime_release(mlgo_runtime* runtime) { delete runtime; }

cl_context mlgo_runtime_context(const mlgo_runtime* runtime) {
  return runtime == nullptr ? nullptr : runtime->runtime.context();
}

cl_command_queue mlgo_runtime_queue(const mlgo_runtime* runtime) {
  cl_command_queue queue = nullptr;
  guarded(__func__, [&] { queue = required(runtime, "runtime").runtime.queue(); });
  return queue;
}

mlgo_status mlgo_runtime_load(mlgo_runtime* runtime, const char* mlgo_file) {
  return guarded(__func__, [&] {
    required(mlgo_file, "mlgo_file");
    required(runtime, "runtime").runtime.load(mlgo_file);
  });
}

mlgo_status mlgo_runtime_precompile(const mlgo_runtime* runtime, const mlgo_problem* like) {
  return guarded(__func__,
                 [&] { required(runtime, "runtime").runtime.precompile(to_problem(like)); });
}

mlgo_status mlgo_runtime_precompile_shapes(const mlgo_runtime* runtime, const char* file) {
  return guarded(__func__, [&] {
    required(file, "file");
    required(runtime, "runtime").runtime.precompile_shapes(file);
  });
}

mlgo_status mlgo_gemm(const mlgo_runtime* runtime, cl_command_queue queue,
                      const mlgo_problem* problem, const mlgo_operands* operands,
                      cl_uint wait_count, const cl_event* wait, cl_event* done) {
  return guarded(__func__, [&] {
    required(runtime, "runtime")
        .runtime.gemm(queue, to_problem(problem), to_operands(operands),
                      to_events(wait_count, wait, done));
  });
}

mlgo_status mlgo_pack(const mlgo_runtime* runtime, cl_command_queue queue,
                      const mlgo_problem* problem, mlgo_buffer b, cl_uint wait_count,
                      const cl_event* wait, cl_event* done, mlgo_packed_rhs** packed) {
  return create(__func__, packed, [&] {
    const mlgo::Runtime& packer = required(runtime, "runtime").runtime;
    return mlgo_packed_rhs{
        packer.pack(queue, to_problem(problem), to_buffer(b), to_events(wait_count, wait, done))};
  });
}

void mlgo_packed_rhs_release(mlgo_packed_rhs* packed) { delete packed; }

mlgo_status mlgo_stored_bytes(const mlgo_block_weights* weights, size_t* bytes) {
  return guarded(__func__,
                 [&] { required(bytes, "bytes") = stored_bytes(to_block_weights(weights)); });
}

mlgo_status mlgo_packed_bytes(const mlgo_block_weights* weights, size_t* bytes) {
  return guarded(__func__,
                 [&] { required(bytes, "bytes") = packed_bytes(to_block_weights(weights)); });
}

mlgo_status mlgo_pack_blocks(const mlgo_runtime* runtime, cl_command_queue queue,
                             const mlgo_block_weights* weights, const void* data, size_t bytes,
                             const mlgo_buffer* into, mlgo_packed_rhs** packed) {
  return create(__func__, packed, [&] {
    const mlgo::Runtime& packer = required(runtime, "runtime").runtime;
    if (into != nullptr) required(into->memory, "into->memory");
    return mlgo_packed_rhs{packer.pack_blocks(queue, to_block_weights(weights), data, bytes,
                                              into == nullptr ? mlgo::Buffer() : to_buffer(*into))};
  });
}

mlgo_status mlgo_packed_blocks_at(const mlgo_runtime* runtime, const mlgo_block_weights* weights,
                                  mlgo_buffer at, mlgo_packed_rhs** packed) {
  return create(__func__, packed, [&] {
    const mlgo::Runtime& owner = required(runtime, "runtime").runtime;
    return mlgo_packed_rhs{owner.packed_blocks_at(to_block_weights(weights), to_buffer(at))};
  });
}

mlgo_status mlgo_unpack_blocks(const mlgo_runtime* runtime, cl_command_queue queue,
                               const mlgo_packed_rhs* packed, void* data, size_t bytes) {
  return guarded(__func__, [&] {
    required(runtime, "runtime")
        .runtime.unpack_blocks(queue, required(packed, "packed").weights, data, bytes);
  });
}

mlgo_status mlgo_saved_bytes(const mlgo_packed_rhs* packed, size_t* bytes) {
  return guarded(__func__, [&] {
    required(bytes, "bytes") = required(packed, "packed").weights.saved_bytes();
  });
}

mlgo_status mlgo_save_packed(const mlgo_runtime* runtime, cl_command_queue queue,
                             const mlgo_packed_rhs* packed, void* data, size_t bytes) {
  return guarded(__func__, [&] {
    required(runtime, "runtime")
        .runtime.save_packed(queue, required(packed, "packed").weights, data, bytes);
  });
}

mlgo_status mlgo_load_packed(const mlgo_runtime* runtime, cl_command_queue queue, const void* data,
                             size_t bytes, mlgo_packed_rhs** packed) {
  return create(__func__, packed, [&] {
    return mlgo_packed_rhs{required(runtime, "runtime").runtime.load_packed(queue, data, bytes)};
  });
}

mlgo_status mlgo_plan_create(const mlgo_runtime* runtime, const mlgo_problem* problem,
                             const mlgo_packed_rhs* packed, mlgo_plan** plan) {
  return create(__func__, plan, [&] {
    const mlgo::Runtime& planner = required(runtime, "runtime").runtime;
    const mlgo::Plan made = packed == nullptr ? planner.plan(to_problem(problem))
                                              : planner.plan(to_problem(problem), packed->weights);
    return mlgo_plan{made, to_string(made.explanation())};
  });
}

void mlgo_plan_release(mlgo_plan* plan) { delete plan; }

mlgo_status mlgo_plan_run(const mlgo_plan* plan, cl_command_queue queue,
                          const mlgo_operands* operands, cl_uint wait_count, const cl_event* wait,
                          cl_event* done) {
  return guarded(__func__, [&] {
    required(plan, "plan")
        .plan.run(queue, to_operands(operands), to_events(wait_count, wait, done));
  });
}

size_t mlgo_plan_workspace_bytes(const mlgo_plan* plan) {
  return plan == nullptr ? 0 : plan->plan.workspace_bytes();
}

const char* mlgo_plan_explanation(const mlgo_plan* plan) {
  return plan == nullptr ? "" : plan->explanation.c_str();
}
