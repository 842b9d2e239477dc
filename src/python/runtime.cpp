// The thin layer under mlgo.Runtime, which checks arrays and works out their strides in Python.

#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <variant>

#include "mlgo/heuristics.hpp"
#include "python/bindings.hpp"
#include "python/released_gil.hpp"
#include "python/stream.hpp"

namespace mlgo::python {
namespace {

using namespace py::literals;
using WithoutGil = py::call_guard<ReleasedGil>;

using ProblemSizes = std::array<std::size_t, 4>;  // m, n, k, batch
// Memory, offset, transposed, leading dimension, batch stride.
using Matrix = std::tuple<Memory*, std::size_t, bool, std::size_t, std::size_t>;
// Alpha, beta, the activation, and a clamp's bounds.
using Epilogue = std::tuple<float, float, int, std::array<float, 2>>;
// The zero points of A and B; to requantise, that of C, the multiplier and the shift.
using Integers = std::tuple<int, int, std::optional<std::tuple<int, int, int>>>;

Buffer buffer_of(const Matrix& matrix) {
  return {std::get<0>(matrix)->handle(), std::get<1>(matrix)};
}

Layout layout_of(const Matrix& matrix) {
  return {std::get<2>(matrix), std::get<3>(matrix), std::get<4>(matrix)};
}

Problem problem_of(const ProblemSizes& sizes, const std::string& dtype) {
  return {sizes[0], sizes[1], sizes[2], sizes[3], parse_data_type(dtype)};
}

std::size_t bytes_of(const py::buffer_info& flat) {
  return static_cast<std::size_t>(flat.size * flat.itemsize);
}

void enqueue_gemm(const Stream& stream, const ProblemSizes& sizes, const std::string& dtype,
                  const Matrix& a, const std::variant<Matrix, const PackedRhs*>& b, const Matrix& c,
                  const std::map<std::string, Matrix>& columns, const Epilogue& epilogue,
                  const Integers& integers) {
  const auto& [alpha, beta, activation, clamp] = epilogue;
  const auto& [a_zero, b_zero, requantize] = integers;
  const auto column = [&](const char* name) {
    const auto found = columns.find(name);
    return found == columns.end() ? Buffer() : buffer_of(found->second);
  };

  Problem problem = problem_of(sizes, dtype);
  problem.a = layout_of(a);
  problem.c = layout_of(c);
  problem.activation = static_cast<Activation>(activation);
  problem.requantize = requantize.has_value();

  Operands operands{buffer_of(a), {},   buffer_of(c), column("bias"),
                    alpha,        beta, clamp[0],     clamp[1]};
  Quantization& quantization = operands.quantization;
  quantization.a_zero = a_zero;
  quantization.b_zero = b_zero;
  quantization.multipliers = column("multiplier");
  quantization.shifts = column("shift");
  if (requantize) {
    std::tie(quantization.c_zero, quantization.multiplier, quantization.shift) = *requantize;
  }
  if (const Matrix* matrix = std::get_if<Matrix>(&b)) {
    problem.b = layout_of(*matrix);
    operands.b = buffer_of(*matrix);
  } else {
    operands.packed_b = std::get<const PackedRhs*>(b);
  }
  stream.gemm(problem, operands);
}

void bind_runtime_values(py::module_& module) {
  py::class_<Device>(module, "Device", "An OpenCL device, and the trees that it looks for.")
      .def_readonly("name", &Device::name)
      .def_readonly("vendor", &Device::vendor)
      .def_readonly("platform", &Device::platform)
      .def_readonly("driver", &Device::driver)
      .def_readonly("is_gpu", &Device::is_gpu)
      .def_readonly("ip", &Device::ip)
      .def_readonly("family", &Device::family)
      .def("__repr__", [](const Device& self) {
        return py::str("Device(name={!r}, ip={!r})").format(self.name, self.ip);
      });
  module.def("devices", &list_devices, WithoutGil(),
             "Every OpenCL device, in the order that an index refers to.");

  py::class_<Explanation>(module, "Explanation", "What was chosen for a shape, and why.")
      .def_readonly("choice", &Explanation::choice)
      .def_readonly("origin", &Explanation::origin)
      .def_readonly("passed_over", &Explanation::passed_over)
      .def("__repr__", [](const Explanation& self) { return to_string(self); });

  py::class_<Memory>(module, "Memory")
      .def(py::init(
          [](std::uintptr_t handle) { return Memory::share(reinterpret_cast<cl_mem>(handle)); }))
      .def_property_readonly("handle", [](const Memory& self) {
        return reinterpret_cast<std::uintptr_t>(self.handle());
      });

  py::class_<PackedRhs>(module, "Weights").def_property_readonly("nbytes", &PackedRhs::bytes);
}

// Dropping a stream waits for its queue, where a Python callback may be waiting for the GIL.
struct DeleteWithoutGil {
  void operator()(const Stream* stream) const {
    const ReleasedGil released;
    delete stream;
  }
};

}  // namespace

void bind_runtime(py::module_& module) {
  bind_runtime_values(module);

  py::class_<Stream, std::unique_ptr<Stream, DeleteWithoutGil>>(module, "Stream")
      .def(
          py::init([](const std::string& device, const std::string& mlgo_file, std::uintptr_t queue,
                      const std::optional<std::string>& cache_dir, bool wait_for_builds) {
            const ReleasedGil released;
            return new Stream(reinterpret_cast<cl_command_queue>(queue),
                              {device, mlgo_file, cache_dir, wait_for_builds});
          }),
          "device"_a, "mlgo_file"_a, "queue"_a, "cache_dir"_a, "wait_for_builds"_a)
      .def_property_readonly("device", [](const Stream& self) { return self.device(); })
      .def(
          "allocate", [](const Stream& self, std::size_t bytes) { return self.allocate(bytes); },
          WithoutGil())
      .def("upload",
           [](const Stream& self, const py::buffer& values) {
             const py::buffer_info flat = values.request();
             const ReleasedGil released;
             return self.allocate(bytes_of(flat), flat.ptr);
           })
      .def("read",
           [](const Stream& self, const Memory& source, std::size_t offset,
              const py::buffer& values) {
             const py::buffer_info flat = values.request(/*writable=*/true);
             const ReleasedGil released;
             self.read(source, offset, bytes_of(flat), flat.ptr);
           })
      .def("copy", &Stream::copy, WithoutGil())
      .def("finish", &Stream::finish, WithoutGil())
      .def("gemm", &enqueue_gemm, WithoutGil())
      .def(
          "pack",
          [](const Stream& self, const ProblemSizes& sizes, const std::string& dtype,
             const Matrix& b) {
            Problem problem = problem_of(sizes, dtype);
            problem.b = layout_of(b);
            return self.pack(problem, buffer_of(b));
          },
          WithoutGil())
      .def(
          "load_file", [](Stream& self, const std::string& path) { self.runtime().load(path); },
          WithoutGil())
      .def(
          "load_trees",
          [](Stream& self, const Heuristics& trees, const std::string& name) {
            self.runtime().load(trees, name);
          },
          WithoutGil())
      .def(
          "explain",
          [](Stream& self, const std::array<std::uint32_t, 4>& sizes, const std::string& dtype,
             const std::string& rhs) {
            return self.runtime().explain({sizes[0], sizes[1], sizes[2], sizes[3]},
                                          parse_data_type(dtype), parse_rhs_use(rhs));
          },
          WithoutGil())
      .def(
          "precompile",
          [](Stream& self, const std::string& dtype, bool requantize) {
            Problem like;
            like.dtype = parse_data_type(dtype);
            like.requantize = requantize;
            return self.runtime().precompile(like);
          },
          WithoutGil());
}

}  // namespace mlgo::python
