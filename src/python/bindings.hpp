#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <string_view>

// `_core.pyi` describes what each of these adds to the module.
namespace mlgo::python {

namespace py = pybind11;

void bind_candidates(py::module_& module);
void bind_files(py::module_& module);
void bind_shapes(py::module_& module);
void bind_heuristics(py::module_& module);
void bind_runtime(py::module_& module);
void bind_training(py::module_& module);

/// Names from files and drivers need not be UTF-8.
inline py::str to_str(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

}  // namespace mlgo::python
