#include "cli/options.hpp"

#include <cmath>
#include <utility>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "types/types.hpp"

namespace mlgo::cli {

std::uint32_t parse_whole_number(const std::string& text) {
  const auto number = all_of_it_as<std::uint32_t>(text);
  if (!number) {
    throw UsageError("expected a whole number from 0 to 4294967295, saw '" + text + "'");
  }
  return *number;
}

double parse_amount(const std::string& text) {
  const auto number = all_of_it_as<double>(text);
  if (!number || !std::isfinite(*number) || *number < 0) {
    throw UsageError("expected a number that is not negative, saw '" + text + "'");
  }
  return *number;
}

CLI::Option* add_parsed(CLI::App& command, const std::string& names,
                        std::function<void(const std::string&)> store, const std::string& help) {
  const auto store_each = [names, store = std::move(store)](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) store(value);
    } catch (const std::runtime_error& error) {
      throw CLI::ValidationError(names, error.what());
    }
    return true;
  };
  return command.add_option(names, store_each, help);
}

void add_json(CLI::App& command, bool& target) {
  command.add_flag("--json", target, "Report as JSON");
}

void add_mlgo_file(CLI::App& command, std::string& target) {
  target = environment("MLGO_FILE");
  command
      .add_option("--mlgo-file", target, "Heuristics to use ahead of the shipped ones [MLGO_FILE]")
      ->type_name("FILE");
}

void add_device(CLI::App& command, std::string& target) {
  command.add_option("--device", target, "gpu, cpu, an index or part of a name [MLGO_DEVICE]")
      ->type_name("DEVICE");
}

void add_dtype(CLI::App& command, DataType& target) {
  const auto store = [&target](const std::string& text) { target = parse_data_type(text); };
  add_parsed(command, "--dtype", store,
             "Default: " + types::name_of(target) + ". Takes " + types::describe_data_types())
      ->type_name("TYPE");
}

void add_jobs(CLI::App& command, std::uint32_t& target) {
  const auto store = [&target](const std::string& text) { target = parse_whole_number(text); };
  add_parsed(command, "--jobs", store, "Processes that build at once. Default: one a core")
      ->type_name("N");
}

CLI::Option* add_sizes(CLI::App& command, std::vector<std::uint32_t>& target) {
  const auto store = [&target](const std::string& text) {
    target.push_back(parse_whole_number(text));
  };
  return add_parsed(command, "SIZES", store, "M N K [B]")->expected(1, -1)->allow_extra_args();
}

Shape shape_of(const std::vector<std::uint32_t>& sizes) {
  if (sizes.size() != 3 && sizes.size() != 4) throw UsageError("expected the sizes M N K [B]");
  return {sizes[0], sizes[1], sizes[2], sizes.size() == 4 ? sizes[3] : 1};
}

}  // namespace mlgo::cli
