#include <exception>

#include "mlgo/heuristics.hpp"
#include "python/bindings.hpp"

namespace mlgo::python {
namespace {

py::object exception_class(const char* name) {
  return py::module_::import("mlgo._errors").attr(name);
}

void raise(const py::object& exception) {
  PyErr_SetObject(py::type::handle_of(exception).ptr(), exception.ptr());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const ParseError& error) {
    raise(exception_class("ParseError")(to_str(error.file()), error.line(), error.column(),
                                        to_str(error.reason()), to_str(error.excerpt())));
  } catch (const Error& error) {
    raise(exception_class("Error")(to_str(error.what())));
  }
}

}  // namespace
}  // namespace mlgo::python

PYBIND11_MODULE(_core, module) {
  using namespace mlgo::python;
  module.attr("__version__") = MLGO_VERSION;
  module.attr("Error") = exception_class("Error");
  py::register_local_exception_translator(translate);
  bind_heuristics(module);
  bind_runtime(module);
  bind_training(module);
  bind_candidates(module);
  bind_files(module);
  bind_shapes(module);
}
