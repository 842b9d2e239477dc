// What training borrows from C++, so that each format has one reader, writer and evaluator.
#include <algorithm>
#include <map>
#include <tuple>

#include "base/files.hpp"
#include "heuristics/document.hpp"
#include "heuristics/fields.hpp"
#include "heuristics/names.hpp"
#include "measurements/baseline_device.hpp"
#include "measurements/combine.hpp"
#include "measurements/format.hpp"
#include "python/bindings.hpp"
#include "selection/chain.hpp"
#include "types/types.hpp"

namespace mlgo::python {
namespace {

using namespace py::literals;
using heuristics::Document;
using FilePath = std::filesystem::path;
using ShapeArray = py::array_t<std::uint32_t, py::array::c_style | py::array::forcecast>;

/// A leaf is its Choice. A branch is feature, comparison, threshold, and the two children.
using NodeData = std::variant<Choice, std::tuple<std::string, std::string, float, int, int>>;
/// Heuristic type, IP, data type, RHS use, and the nodes, numbered by their place.
using TreeData =
    std::tuple<std::string, std::string, std::string, std::string, std::vector<NodeData>>;

std::vector<Shape> shapes_in(const ShapeArray& array) {
  if (array.ndim() != 2 || array.shape(1) != 4) {
    throw Error(ErrorCode::InvalidArgument, "shapes must be rows of m, n, k and b");
  }
  const auto sizes = array.unchecked<2>();
  std::vector<Shape> shapes;
  shapes.reserve(sizes.shape(0));
  for (py::ssize_t row = 0; row < sizes.shape(0); ++row) {
    shapes.push_back({sizes(row, 0), sizes(row, 1), sizes(row, 2), sizes(row, 3)});
  }
  return shapes;
}

py::array_t<float> features(const ShapeArray& array) {
  const std::vector<Shape> shapes = shapes_in(array);
  py::array_t<float> result({shapes.size(), std::tuple_size_v<heuristics::Features>});
  float* next = result.mutable_data();
  for (const Shape& shape : shapes) {
    const heuristics::Features row = heuristics::features_of(shape);
    next = std::copy(row.begin(), row.end(), next);
  }
  return result;
}

std::vector<std::optional<Choice>> choose_all(const Heuristics& trees, const std::string& ip,
                                              const std::string& dtype, const std::string& rhs,
                                              const ShapeArray& shapes) {
  Query query{ip, parse_data_type(dtype), {}, parse_rhs_use(rhs)};
  std::vector<std::optional<Choice>> choices;
  for (const Shape& shape : shapes_in(shapes)) {
    query.shape = shape;
    choices.push_back(trees.choose(query));
  }
  return choices;
}

Heuristics assemble(const std::vector<TreeData>& trees, bool is_for_gpu, Metadata metadata) {
  Document document;
  document.is_for_gpu = is_for_gpu;
  document.metadata = std::move(metadata);
  for (const auto& [type, ip, dtype, rhs, nodes] : trees) {
    heuristics::Tree& tree = document.trees.emplace_back();
    tree.index = {heuristics::kHeuristicTypes.parse(type), ip, parse_data_type(dtype),
                  parse_rhs_use(rhs)};
    for (std::uint32_t id = 0; id < nodes.size(); ++id) {
      if (const auto* leaf = std::get_if<Choice>(&nodes[id])) {
        const bool only_family = tree.index.type == HeuristicType::GemmType;
        tree.add_leaf(id, only_family ? Choice{{leaf->config.family}} : *leaf);
        continue;
      }
      const auto& [feature, comparison, threshold, if_true, if_false] = std::get<1>(nodes[id]);
      tree.add_branch(id, heuristics::kFeatures.parse(feature),
                      heuristics::kComparisons.parse(comparison), threshold, if_true, if_false);
    }
  }
  return heuristics::assemble(std::move(document));
}

std::vector<TreeData> disassemble(const Heuristics& sealed) {
  std::vector<TreeData> trees;
  for (const heuristics::Tree& tree : Document::of(sealed).trees) {
    std::vector<NodeData> nodes;
    for (const heuristics::Node& node : tree.nodes) {
      if (node.is_leaf) {
        nodes.emplace_back(tree.leaves[node.leaf]);
      } else {
        nodes.emplace_back(std::in_place_index<1>, heuristics::kFeatures[node.feature],
                           heuristics::kComparisons[node.comparison], node.threshold, node.if_true,
                           node.if_false);
      }
    }
    trees.emplace_back(heuristics::kHeuristicTypes[tree.index.type], printable(tree.index.ip),
                       types::name_of(tree.index.dtype), heuristics::kRhsUses[tree.index.rhs],
                       std::move(nodes));
  }
  return trees;
}

std::vector<std::string_view> config_fields(const std::string& gemm_type) {
  const GemmType family = heuristics::kGemmTypes.parse(gemm_type);
  std::vector<std::string_view> names;
  for (const heuristics::ConfigField& field : heuristics::kConfigFields) {
    if (field.belongs_to(family)) names.push_back(field.name);
  }
  return names;
}

/// Arrays rather than an object a row, as there may be millions of rows.
py::dict device_results(const measurements::DeviceResults& results) {
  std::map<std::string, double> number_of;
  py::list candidates;
  py::array_t<double> rows({results.timings.size(), std::size_t{7}});
  double* next = rows.mutable_data();
  for (const measurements::Row& row : results.timings) {
    const std::string name = to_string(row.dtype) + to_string(row.rhs) +
                             to_string(row.choice.config) + to_string(row.choice.launch);
    const auto [entry, is_new] = number_of.try_emplace(name, number_of.size());
    if (is_new) {
      candidates.append(py::make_tuple(types::name_of(row.dtype), to_string(row.rhs), row.choice,
                                       row.layout, row.portable, row.local_bytes, row.work_group,
                                       row.source));
    }
    for (const std::uint32_t size : {row.shape.m, row.shape.n, row.shape.k, row.shape.b}) {
      *next++ = size;
    }
    *next++ = static_cast<double>(row.count);
    *next++ = entry->second;
    *next++ = row.time_us;
  }

  py::list failures;
  for (const measurements::Row& row : results.failures) {
    failures.append(py::make_tuple(types::name_of(row.dtype), row.choice, to_string(row.status),
                                   disqualifies(row.status), row.reason));
  }
  const measurements::Run& run = results.run;
  return py::dict("device"_a = py::make_tuple(to_lower(run.ip), run.device, to_lower(run.family),
                                              run.is_gpu, run.driver),
                  "candidates"_a = candidates, "rows"_a = rows, "failures"_a = failures);
}

py::tuple read_measurements(const py::iterable& names_and_contents) {
  std::vector<measurements::File> files;
  for (const py::handle item : names_and_contents) {
    const auto [name, bytes] = item.cast<std::pair<FilePath, py::bytes>>();
    files.push_back(measurements::parse(std::string_view(bytes), name.string()));
  }
  const measurements::Combined combined = measurements::combine(files);
  py::list devices;
  for (const auto& results : combined.devices) devices.append(device_results(results));
  py::list warnings;
  for (const std::string& warning : combined.warnings) warnings.append(to_str(warning));
  return py::make_tuple(devices, warnings);
}

void bind_files(py::module_& module) {
  module.def("read_bytes", [](const FilePath& path) {
    return py::bytes(measurements::read_bytes(path.string()));
  });
  module.def("decode_text", [](std::string_view bytes) { return to_str(decode_text(bytes).text); });
  module.def("replace_file", [](const FilePath& path, std::string_view content) {
    replace_file(path.string(), content);
  });
  module.def("refuse_to_overwrite",
             [](const FilePath& output, const std::vector<FilePath>& inputs) {
               refuse_to_overwrite(output.string(), {inputs.begin(), inputs.end()});
             });
}

}  // namespace

void bind_training(py::module_& module) {
  module.attr("FEATURES") = heuristics::kFeatures.names;
  module.attr("GEMM_TYPES") = heuristics::kGemmTypes.names;
  py::list names;
  for (const DataType dtype : types::data_types()) names.append(types::name_of(dtype));
  module.attr("DATA_TYPES") = names;
  py::list families;
  for (const GemmType family : heuristics::kFamilies) families.append(to_string(family));
  module.attr("FAMILIES") = families;
  module.attr("LARGEST_SIZE") = kMaxInteger;
  module.attr("DEFAULT_IP") = selection::kDefaultIp;
  module.attr("MODEST_LOCAL_BYTES") = measurements::kModestLocalBytes;
  module.attr("MODEST_WORK_GROUP") = measurements::kModestWorkGroup;
  module.def("fits_baseline_device", measurements::fits_baseline_device);
  module.def("features", features);
  module.def("choose_all", choose_all);
  module.def("assemble", assemble);
  module.def("disassemble", disassemble);
  module.def("config_fields", config_fields);
  module.def("acl_warnings", [](const Heuristics& trees) {
    std::vector<std::string> warnings = trees.acl_warnings();
    warnings.insert(warnings.end(), trees.acl_obstacles().begin(), trees.acl_obstacles().end());
    return warnings;
  });
  module.def("read_measurements", read_measurements);
  bind_files(module);
}

}  // namespace mlgo::python
