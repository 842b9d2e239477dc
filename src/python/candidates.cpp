// What training needs to know about a choice, from the descriptions of the fields and the kernels.
#include <map>

#include "gemm/sources.hpp"
#include "heuristics/fields.hpp"
#include "heuristics/names.hpp"
#include "kernels/registry.hpp"
#include "opencl/queries.hpp"
#include "python/bindings.hpp"
#include "selection/identity.hpp"

namespace mlgo::python {
namespace {

using NamedNumbers = std::map<std::string, std::uint32_t>;

/// Nothing if a field is out of its range.
std::optional<kernels::Tiling> tiling_with_no_device(const Choice& choice,
                                                     const std::string& dtype) {
  Device roomy;
  roomy.max_work_group_size = kernels::kAnyLws.most;
  const kernels::Target target{roomy, types::types_of(parse_data_type(dtype))};
  if (!kernels::is_in_range(choice, target.types)) return std::nullopt;
  return kernels::tiling_of(choice, target);
}

void add_field(NamedNumbers& fields, std::string_view /*name*/, Kernel kernel) {
  fields[to_string(kernel)] = 1;
}

void add_field(NamedNumbers& fields, std::string_view name, std::uint32_t value) {
  if (value != 0) fields[std::string(name)] = value;
}

template <std::size_t Count>
void add_field(NamedNumbers& fields, std::string_view name,
               const std::array<std::uint32_t, Count>& sizes) {
  if (sizes == std::array<std::uint32_t, Count>{}) return;
  fields[std::string(name)] = sizes[0];
  for (std::size_t axis = 1; axis < Count; ++axis) {
    // As when it is printed, a third size of 1 is left out.
    if (axis < 2 || sizes[axis] != 1)
      fields[std::string(name) + '_' + std::to_string(axis)] = sizes[axis];
  }
}

NamedNumbers choice_fields(const Choice& choice) {
  NamedNumbers fields{{to_string(choice.config.family), 1}};
  for (const heuristics::ConfigField& field : heuristics::kConfigFields) {
    if (field.belongs_to(choice.config.family)) {
      fields[std::string(field.name)] = field.get(choice.config);
    }
  }
  for (const heuristics::LaunchField& field : heuristics::kLaunchFields) {
    std::visit([&](auto member) { add_field(fields, field.name, choice.launch.*member); },
               field.member);
  }
  return fields;
}

std::vector<std::string_view> config_fields(const std::string& gemm_type) {
  const GemmType family = heuristics::kGemmTypes.parse(gemm_type);
  std::vector<std::string_view> names;
  for (const heuristics::ConfigField& field : heuristics::kConfigFields) {
    if (field.belongs_to(family)) names.push_back(field.name);
  }
  return names;
}

std::pair<std::size_t, std::uint32_t> choice_needs(const Choice& choice, const std::string& dtype) {
  if (const auto tiling = tiling_with_no_device(choice, dtype)) {
    return {tiling->local_bytes, tiling->work_items()};
  }
  // Another library may run a config that ours cannot. A launch is ours, so no device would run it.
  return {0, choice.launch == Launch{} ? 1 : UINT32_MAX};
}

std::pair<std::uint32_t, std::uint32_t> choice_tile(Choice choice, const std::string& dtype) {
  // Other libraries' timings do not say what work-group ran them.
  if (choice.launch == Launch{}) choice.launch.lws = {32, 4, 1};
  const std::optional<kernels::Tiling> tiling = tiling_with_no_device(choice, dtype);
  if (!tiling) return {choice.config.m0, choice.config.n0};
  return {tiling->rows, tiling->columns};
}

bool runs_from_ampere_on(const Choice& choice, const std::string& dtype) {
  Device least;  // Ampere's consumer cards, which no later GPU falls short of.
  least.is_gpu = true;
  least.compute_capability = 86;
  least.max_work_group_size = 1024;
  least.local_memory_bytes = 48 << 10;
  least.ptx_local_memory_bytes = opencl::ptx_local_memory_bytes(least.compute_capability);
  return !kernels::why_unsupported(choice, {least, types::types_of(parse_data_type(dtype))});
}

}  // namespace

void bind_candidates(py::module_& module) {
  module.def("choice_fields", choice_fields);
  module.def("config_fields", config_fields);
  module.def("choice_needs", choice_needs);
  module.def("choice_tile", choice_tile);
  module.attr("AMPERE_KIND") = selection::kAmpereKind;
  module.def("runs_from_ampere_on", runs_from_ampere_on);
  module.def("source_hash", [](const Choice& choice, const std::string& dtype) {
    return gemm::source_hash(choice.launch.kernel, types::types_of(parse_data_type(dtype)));
  });
  module.def("is_portable", [](const Choice& choice, const std::string& dtype) {
    return kernels::is_portable(choice, types::types_of(parse_data_type(dtype)));
  });
}

}  // namespace mlgo::python
