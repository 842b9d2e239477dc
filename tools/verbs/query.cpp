#include <iostream>
#include <set>

#include "base/text.hpp"
#include "cli/device_options.hpp"
#include "cli/heuristics_json.hpp"
#include "cli/options.hpp"
#include "selection/chain.hpp"
#include "selection/selector.hpp"
#include "shapes/queries.hpp"
#include "types/block_element.hpp"
#include "types/types.hpp"
#include "verbs/query_table.hpp"

namespace mlgo::cli {
namespace {

std::string only_ip(const Heuristics& trees) {
  std::set<std::string> ips;
  for (const Index& index : trees.indexes()) ips.insert(index.ip);
  if (ips.size() == 1) return *ips.begin();
  if (ips.empty()) throw UsageError("--ip is required; 'mlgo devices' lists this machine's");
  throw UsageError("--ip is required, since the file has trees for " +
                   printable(join({ips.begin(), ips.end()}, " and ")));
}

/// The explanation, with each tree's branches under its Index.
std::string with_branches(const selection::Selection& selection) {
  std::string text = to_string(selection.explanation);
  std::size_t line_end = text.find('\n');
  for (const Path& path : selection.paths) {
    std::string steps;
    for (const Branch& branch : path.branches) steps += "\n  " + to_string(branch);
    steps += "\n  node " + std::to_string(path.leaf) + ": leaf";
    line_end = text.find('\n', line_end + 1);
    text.insert(line_end, steps);
    line_end += steps.size();
  }
  return text;
}

class QueryVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    add_sizes(command, sizes_);
    add_mlgo_file(command, path_);
    command
        .add_option("--ip", ip_,
                    "An IP or family, such as g76 or sm90. Default: the file's only one")
        ->type_name("IP");
    add_dtype(command, dtype_);
    add_parsed(
        command, "--rhs", [this](const std::string& text) { rhs_ = parse_rhs_use(text); },
        "constant (default) or changing")
        ->type_name("USE");
    command.add_flag("--explain", explain_, "Show every branch taken");
    command
        .add_option("--batch", batch_,
                    "Answer each row of a table of ip, dtype, m, n, k and b, with no fallback")
        ->type_name("FILE");
    add_json(command, json_);
  }

  ExitStatus run() override { return batch_.empty() ? answer_one() : answer_table(); }

 private:
  ExitStatus answer_table() const {
    if (!sizes_.empty() || !ip_.empty() || explain_) {
      throw UsageError(
          "--batch reads its queries from the table: give no sizes, --ip or --explain");
    }
    if (path_.empty()) throw UsageError("--batch needs --mlgo-file");
    const Heuristics trees = Heuristics::load(path_);
    const auto [queries, warnings] = shapes::load_queries(batch_, rhs_);
    for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
    if (json_) {
      write_answers_json(std::cout, trees, queries);
    } else {
      write_answers(std::cout, trees, queries);
    }
    return kDone;
  }

  ExitStatus answer_one() const {
    if (sizes_.empty()) throw UsageError("expected the sizes M N K [B], or --batch");
    const Shape shape = shape_of(sizes_);
    const RhsUse rhs = uses_for(dtype_, {rhs_}).front();
    const types::Element& b = *types::types_of(dtype_).b;
    if (b.blocks) types::require_whole_blocks(b, shape.k);
    const Heuristics trees = path_.empty() ? Heuristics() : Heuristics::load(path_);
    selection::Identity identity = selection::identity_of(ip_.empty() ? only_ip(trees) : ip_);
    // With no device to ask, the file says which kind of device its defaults are for.
    if (!path_.empty() && identity.ip == selection::kDefaultIp)
      identity.is_gpu = trees.is_for_gpu();

    selection::Selector selector(identity);
    for (const std::string& warning :
         selector.use_installed(selection::load_installed(identity.ip))) {
      warn(warning);
    }
    if (!path_.empty()) {
      for (const std::string& warning : selector.use(trees, path_)) {
        std::cerr << "warning: " << warning << '\n';
      }
    }
    const selection::Selection selection = selector.select(shape, dtype_, rhs, {});
    const Explanation& explanation = selection.explanation;
    if (!selection.answered) {
      std::string message = "no tree answers " + to_string(explanation.query);
      for (const std::string& reason : explanation.passed_over) message += "\n  " + reason;
      throw Error(ErrorCode::Unsupported, message);
    }
    std::cout << (json_      ? selection_json(selection, explain_)
                  : explain_ ? with_branches(selection)
                             : to_string(explanation))
              << '\n';
    return kDone;
  }

  std::vector<std::uint32_t> sizes_;
  std::string path_;
  std::string ip_;
  std::string batch_;
  DataType dtype_ = DataType::F32;
  RhsUse rhs_ = RhsUse::Constant;
  bool explain_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_query() { return std::make_unique<QueryVerb>(); }

}  // namespace mlgo::cli
