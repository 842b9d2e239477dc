// What training borrows from C++, so that trees have one writer and one evaluator.
#include <algorithm>
#include <tuple>

#include "heuristics/document.hpp"
#include "heuristics/names.hpp"
#include "measurements/baseline_device.hpp"
#include "python/bindings.hpp"
#include "selection/chain.hpp"
#include "selection/selector.hpp"
#include "shapes/shape.hpp"
#include "types/types.hpp"

namespace mlgo::python {
namespace {

using heuristics::Document;
using ShapeArray = py::array_t<std::uint32_t, py::array::c_style | py::array::forcecast>;

/// A leaf is its Choice. A branch is feature, comparison, threshold, and the two children.
using NodeData = std::variant<Choice, std::tuple<std::string, std::string, float, int, int>>;
/// Heuristic type, IP, data type, RHS use, and the nodes, numbered by their place.
using TreeData =
    std::tuple<std::string, std::string, std::string, std::string, std::vector<NodeData>>;
/// Data type, RHS use, the least and most of each size, and whether the trees answer.
using ScopeData =
    std::tuple<std::string, std::string, decltype(heuristics::ScopeRow::ranges), bool>;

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

Heuristics with_scope(const Heuristics& trees, const std::vector<ScopeData>& rows) {
  Document document = Document::of(trees);
  heuristics::Scope& scope = document.scope.emplace();
  for (const auto& [dtype, rhs, ranges, trees_answer] : rows) {
    scope.rows.push_back({parse_data_type(dtype), parse_rhs_use(rhs), ranges, trees_answer});
  }
  return Document::seal(std::move(document));
}

std::optional<std::vector<ScopeData>> scope_of(const Heuristics& trees) {
  const std::optional<heuristics::Scope>& scope = Document::of(trees).scope;
  if (!scope) return std::nullopt;
  std::vector<ScopeData> rows;
  for (const heuristics::ScopeRow& row : scope->rows) {
    rows.emplace_back(types::name_of(row.dtype), heuristics::kRhsUses[row.rhs], row.ranges,
                      row.trees_answer);
  }
  return rows;
}

std::vector<bool> in_scope(const Heuristics& trees, const std::string& ip, const std::string& dtype,
                           const std::string& rhs, const ShapeArray& shapes) {
  Query query{ip, parse_data_type(dtype), {}, parse_rhs_use(rhs)};
  std::vector<bool> covered;
  for (const Shape& shape : shapes_in(shapes)) {
    query.shape = shape;
    const std::optional<heuristics::Scope>& scope = Document::of(trees).layer_for(query).scope;
    covered.push_back(!scope || scope->covers(query));
  }
  return covered;
}

selection::Identity identity_from(const std::string& ip, const std::string& family, bool is_gpu) {
  return {ip, family.empty() ? selection::identity_of(ip).family : family, is_gpu};
}

std::vector<std::string> ips_to_ask(const Heuristics& trees, const std::string& ip,
                                    const std::string& family, bool is_gpu) {
  return selection::ips_to_ask(identity_from(ip, family, is_gpu), selection::TreeFile("", trees));
}

std::vector<std::optional<Choice>> choose_shipped(const std::string& ip, const std::string& family,
                                                  bool is_gpu, const std::string& dtype,
                                                  const std::string& rhs,
                                                  const ShapeArray& shapes) {
  const selection::Selector selector(identity_from(ip, family, is_gpu));
  std::vector<std::optional<Choice>> choices;
  for (const Shape& shape : shapes_in(shapes)) {
    const selection::Selection selection =
        selector.select(shape, parse_data_type(dtype), parse_rhs_use(rhs), {});
    choices.push_back(selection.answered ? std::optional(selection.explanation.choice)
                                         : std::nullopt);
  }
  return choices;
}

std::vector<std::string> dtypes_to_ask(const std::string& dtype) {
  std::vector<std::string> names;
  for (const DataType each : types::stand_ins(parse_data_type(dtype))) {
    names.push_back(types::name_of(each));
  }
  return names;
}

std::vector<std::string_view> shape_classes(const ShapeArray& array) {
  const std::vector<Shape> all = shapes_in(array);
  std::vector<std::string_view> classes(all.size());
  std::transform(all.begin(), all.end(), classes.begin(), shapes::class_of);
  return classes;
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
  module.attr("SHAPE_CLASSES") = shapes::kShapeClasses;
  module.attr("LARGEST_SIZE") = kMaxInteger;
  module.attr("DEFAULT_IP") = selection::kDefaultIp;
  module.attr("BASELINE_LOCAL_BYTES") = measurements::kBaselineLocalBytes;
  module.attr("BASELINE_WORK_GROUP") = measurements::kBaselineWorkGroup;
  module.def("fits_baseline_device", measurements::fits_baseline_device);
  module.def("features", features);
  module.def("choose_all", choose_all);
  module.def("assemble", assemble);
  module.def("disassemble", disassemble);
  module.attr("MOST_LAYERS") = heuristics::kMaxLayers;
  module.def("with_scope", with_scope);
  module.def("scope_of", scope_of);
  module.def("in_scope", in_scope);
  module.def("layers_of", heuristics::layers_of);
  module.def("stacked", heuristics::stacked);
  module.def("choose_shipped", choose_shipped);
  module.def("ips_to_ask", ips_to_ask);
  module.def("dtypes_to_ask", dtypes_to_ask);
  module.def("shape_classes", shape_classes);
  module.def("acl_warnings", [](const Heuristics& trees) {
    std::vector<std::string> warnings = trees.acl_warnings();
    warnings.insert(warnings.end(), trees.acl_obstacles().begin(), trees.acl_obstacles().end());
    return warnings;
  });
}

}  // namespace mlgo::python
