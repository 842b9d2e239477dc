// The thin layer under mlgo.Runtime, which checks arrays and works out their strides in Python.

#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <utility>

#include "mlgo/heuristics.hpp"
#include "python/bindings.hpp"
#include "python/released_gil.hpp"
#include "python/stream.hpp"
#include "types/types.hpp"

namespace mlgo::python {
namespace {

using namespace py::literals;
using WithoutGil = py::call_guard<ReleasedGil>;

using ProblemSizes = std::array<std::size_t, 5>;  // m, n, k, batch, outer batch
// The names of A's, B's and C's types, and the precision.
using ProblemTypes = std::tuple<std::string, std::string, std::string, int>;
// Transposed, leading dimension, batch stride, outer stride.
using Strides = std::tuple<bool, std::size_t, std::size_t, std::size_t>;
// Memory and offset.
using Place = std::pair<Memory*, std::size_t>;
// Alpha, beta, the activation, and a clamp's bounds.
using Epilogue = std::tuple<float, float, int, std::array<float, 2>>;
// The zero points of A, B and C, the multiplier, the shift and the rounding.
using Integers = std::array<int, 6>;

Buffer buffer_of(const Place& place) { return {place.first->handle(), place.second}; }

Layout layout_of(const Strides& strides) {
  const auto& [transposed, ld, batch_stride, outer_stride] = strides;
  return {transposed, ld, batch_stride, outer_stride};
}

Problem problem_of(const ProblemSizes& sizes, const std::string& a, const std::string& b) {
  Problem problem{sizes[0], sizes[1], sizes[2], sizes[3],
                  data_type(parse_element_type(a), parse_element_type(b))};
  problem.outer_batch = sizes[4];
  return problem;
}

std::size_t bytes_of(const py::buffer_info& flat) {
  return static_cast<std::size_t>(flat.size * flat.itemsize);
}

/// Calls without the GIL. What the library refuses becomes a ValueError, like Python's own checks.
template <typename Call>
auto checked_call(const Call& call) {
  try {
    const ReleasedGil released;
    return call();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::InvalidArgument) throw;
    py::set_error(py::module_::import("mlgo._runtime.errors").attr("ArgumentValueError"),
                  to_str(error.what()));
    throw py::error_already_set();
  }
}

void enqueue_gemm(const Stream& stream, const ProblemSizes& sizes, const ProblemTypes& types,
                  const std::array<Strides, 3>& strides, const std::array<std::size_t, 2>& stack,
                  const std::map<std::string, Place>& places, const PackedRhs* weights,
                  const Epilogue& epilogue, const Integers& integers) {
  const auto& [a_type, b_type, c_type, precision] = types;
  const auto& [alpha, beta, activation, clamp] = epilogue;
  const auto& [a_zero, b_zero, c_zero, multiplier, shift, rounding] = integers;
  const auto buffer = [&](const char* name) {
    const auto found = places.find(name);
    return found == places.end() ? Buffer() : buffer_of(found->second);
  };

  Problem problem = problem_of(sizes, a_type, b_type);
  problem.c_type = parse_element_type(c_type);
  problem.precision = static_cast<Precision>(precision);
  problem.a = layout_of(strides[0]);
  problem.b = layout_of(strides[1]);
  problem.c = layout_of(strides[2]);
  problem.activation = static_cast<Activation>(activation);
  problem.stack = stack[0];
  problem.index_stride = stack[1];
  const Quantization quantization{a_zero,
                                  b_zero,
                                  c_zero,
                                  multiplier,
                                  shift,
                                  buffer("multiplier"),
                                  buffer("shift"),
                                  buffer("b_zero"),
                                  static_cast<Rounding>(rounding)};
  const Operands operands{
      buffer("a"),  buffer("b"),     buffer("out"),      buffer("bias"),   alpha,
      beta,         clamp[0],        clamp[1],           weights,          nullptr,
      quantization, buffer("gated"), buffer("residual"), buffer("indices")};
  checked_call([&] { stream.gemm(problem, operands); });
}

void bind_types(py::module_& module) {
  py::list pairs;
  for (const DataType dtype : types::data_types()) {
    const types::Types pair = types::types_of(dtype);
    pairs.append(py::make_tuple(pair.a->name, pair.b->name));
  }
  module.attr("TYPE_PAIRS") = pairs;

  py::dict blocks;
  py::dict groups;
  for (const types::Element& element : types::elements()) {
    if (!element.blocks) continue;
    const types::BlockFormat& format = *element.blocks;
    if (format.pads_rows) {
      groups[py::cast(element.name)] = format.code.bits;
    } else {
      blocks[py::cast(element.name)] = py::make_tuple(format.block, format.arrays[0].bytes);
    }
  }
  module.attr("GGUF_FORMATS") = blocks;
  module.attr("GROUP_FORMATS") = groups;

  py::class_<BlockWeights>(module, "BlockWeights")
      .def(py::init([](const std::string& format, std::size_t n, std::size_t k, std::size_t batch,
                       std::size_t group_size, const std::optional<std::string>& scale_type,
                       bool has_zero_points) {
        return BlockWeights{parse_element_type(format),
                            n,
                            k,
                            batch,
                            group_size,
                            scale_type ? parse_element_type(*scale_type) : ElementType::Default,
                            has_zero_points};
      }))
      .def_property_readonly("packed_bytes", [](const BlockWeights& self) {
        return checked_call([&] { return packed_bytes(self); });
      });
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

py::bytes save_packed(const Stream& stream, const PackedRhs& weights,
                      const std::vector<std::uint32_t>& batch_axes) {
  gemm::SavedHeader header = gemm::saved_header_of(weights);
  header.axes = batch_axes;
  py::bytes saved(nullptr, header.total_bytes());
  char* const data = PyBytes_AsString(saved.ptr());
  checked_call([&] { stream.save(weights, header, data); });
  return saved;
}

/// Saved weights that have been checked, with the bytes that they lie in.
struct Saved {
  py::bytes bytes;
  gemm::SavedWeights parsed;
};

void bind_saved(py::module_& module) {
  py::class_<Saved>(module, "Saved")
      .def(py::init([](const py::bytes& bytes) {
        const std::string_view view(bytes);
        return Saved{bytes, checked_call([&] { return gemm::parse_saved(view); })};
      }))
      .def_readonly("data", &Saved::bytes)
      .def_property_readonly("description", [](const Saved& self) {
        const BlockWeights& weights = self.parsed.header.weights;
        const bool has_scales = weights.scale_type != ElementType::Default;
        return py::make_tuple(types::element(weights.type).name, self.parsed.header.axes, weights.k,
                              weights.n, weights.group_size,
                              has_scales ? types::element(weights.scale_type).name : "",
                              weights.has_zero_points);
      });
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
  bind_types(module);
  bind_runtime_values(module);
  bind_saved(module);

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
      .def("gemm", &enqueue_gemm)
      .def("pack",
           [](const Stream& self, const ProblemSizes& sizes, const std::string& a_type,
              const std::string& b_type, const Strides& strides, const Place& b) {
             Problem problem = problem_of(sizes, a_type, b_type);
             problem.b = layout_of(strides);
             return checked_call([&] { return self.pack(problem, buffer_of(b)); });
           })
      .def("pack_blocks",
           [](const Stream& self, const BlockWeights& weights, const py::buffer& data,
              const std::optional<Place>& into) {
             const py::buffer_info flat = data.request();
             return checked_call([&] {
               return self.pack_blocks(weights, flat.ptr, bytes_of(flat),
                                       into ? buffer_of(*into) : Buffer());
             });
           })
      .def("unpack_blocks",
           [](const Stream& self, const PackedRhs& weights, const py::buffer& data) {
             const py::buffer_info flat = data.request(/*writable=*/true);
             checked_call([&] { self.unpack_blocks(weights, flat.ptr, bytes_of(flat)); });
           })
      .def("save_packed", &save_packed)
      .def("load_packed",
           [](const Stream& self, const Saved& saved) {
             return checked_call([&] { return self.load(saved.parsed); });
           })
      .def(
          "precompile_shapes",
          [](Stream& self, const std::string& file, const std::string& dtype) {
            return self.runtime().precompile_shapes(file, parse_data_type(dtype));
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
          [](Stream& self, const std::string& dtype, bool requantize,
             const std::optional<std::string>& c_type, int precision) {
            Problem like;
            like.dtype = parse_data_type(dtype);
            like.requantize = requantize;
            if (c_type) like.c_type = parse_element_type(*c_type);
            like.precision = static_cast<Precision>(precision);
            return self.runtime().precompile(like);
          },
          WithoutGil());
}

}  // namespace mlgo::python
