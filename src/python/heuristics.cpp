// The public `mlgo.Heuristics` and `mlgo.Choice`.
#include "mlgo/heuristics.hpp"

#include <set>

#include "base/text.hpp"
#include "python/bindings.hpp"

namespace mlgo::python {
namespace {

using namespace py::literals;

std::uint32_t checked_size(const char* name, std::int64_t size) {
  if (size < 0 || size > kMaxInteger) {
    throw Error(ErrorCode::InvalidArgument,
                std::string(name) + " must be from 0 to 2147483647, not " + std::to_string(size));
  }
  return static_cast<std::uint32_t>(size);
}

std::string launch_text(const Choice& choice) { return to_string(choice.launch); }

std::string choice_text(const Choice& choice) {
  return to_string(choice.config) + (choice.launch == Launch{} ? "" : "\n" + launch_text(choice));
}

std::vector<std::string> ips_of(const Heuristics& trees) {
  std::set<std::string> ips;
  for (const Index& index : trees.indexes()) ips.insert(printable(index.ip));
  return {ips.begin(), ips.end()};
}

Choice answer(const Heuristics& trees, const Query& query) {
  if (const std::optional<Choice> choice = trees.choose(query)) return *choice;
  const std::vector<std::string> ips = ips_of(trees);
  std::string message = "no tree answers " + to_string(query) + "; the file has " +
                        (ips.empty() ? "no trees" : "trees for " + join(ips, " and "));
  std::set<std::string> dtypes;
  for (const Index& index : trees.indexes()) {
    if (index.ip == query.ip) dtypes.insert(to_string(index.dtype));
  }
  if (!dtypes.empty()) {
    message += ". Those for this IP are for " + join({dtypes.begin(), dtypes.end()}, " and ");
  }
  throw Error(ErrorCode::Unsupported, message);
}

Dialect dialect_of(bool acl) { return acl ? Dialect::Acl : Dialect::Canonical; }

void bind_choice(py::module_& module) {
  py::class_<Choice>(module, "Choice", "What a leaf says: a config and its launch parameters.")
      .def(py::init([](const std::string& config, const std::string& launch) {
             return Choice{parse_config(config), parse_launch(launch)};
           }),
           "config"_a, "launch"_a = "")
      .def_property_readonly("family", [](const Choice& it) { return to_string(it.config.family); })
      .def_property_readonly("config", [](const Choice& it) { return to_string(it.config); })
      .def_property_readonly("launch", launch_text)
      .def(
          "__eq__", [](const Choice& left, const Choice& right) { return left == right; },
          py::is_operator())
      .def("__hash__", [](const Choice& it) { return py::hash(py::str(choice_text(it))); })
      .def("__str__", choice_text)
      .def("__repr__", [](const Choice& it) {
        return "Choice('" + to_string(it.config) + "', '" + launch_text(it) + "')";
      });
}

}  // namespace

void bind_heuristics(py::module_& module) {
  bind_choice(module);
  py::class_<Heuristics>(module, "Heuristics", "The decision trees of one .mlgo file.")
      .def_static(
          "load", [](const std::filesystem::path& path) { return Heuristics::load(path.string()); },
          "path"_a, "Raises ParseError with the position, or Error if the file cannot be read.")
      .def_static("parse", &Heuristics::parse, "text"_a, "name"_a = "")
      .def(
          "query",
          [](const Heuristics& trees, const std::string& ip, const std::string& dtype,
             std::int64_t m, std::int64_t n, std::int64_t k, std::int64_t b,
             const std::string& rhs) {
            const Shape shape{checked_size("m", m), checked_size("n", n), checked_size("k", k),
                              checked_size("b", b)};
            return answer(trees, {ip, parse_data_type(dtype), shape, parse_rhs_use(rhs)});
          },
          py::kw_only(), "ip"_a, "dtype"_a = "f32", "m"_a, "n"_a, "k"_a, "b"_a = 1,
          "rhs"_a = "constant", "The trees' own answer, with no fallback.")
      .def(
          "text", [](const Heuristics& it, bool acl) { return to_str(it.text(dialect_of(acl))); },
          py::kw_only(), "acl"_a = false)
      .def(
          "save",
          [](const Heuristics& it, const std::filesystem::path& path, bool acl) {
            it.save(path.string(), dialect_of(acl));
          },
          "path"_a, py::kw_only(), "acl"_a = false, "Replaces the file atomically.")
      .def_property_readonly("ips", ips_of)
      .def_property_readonly("is_for_gpu", &Heuristics::is_for_gpu)
      .def_property_readonly("warnings", &Heuristics::warnings)
      .def_property_readonly("metadata", [](const Heuristics& it) {
        py::list pairs;
        for (const auto& [key, value] : it.metadata()) {
          pairs.append(py::make_tuple(to_str(key), to_str(value)));
        }
        return pairs;
      });
}

}  // namespace mlgo::python
