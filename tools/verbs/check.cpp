#include <iostream>

#include "base/text.hpp"
#include "cli/heuristics_json.hpp"
#include "cli/options.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::cli {
namespace {

class Check : public Verb {
 public:
  void declare(CLI::App& command) override {
    command.add_option("FILE", path_, "A .mlgo file")->required()->type_name("");
    add_json(command, json_);
  }

  ExitStatus run() override {
    const Heuristics trees = Heuristics::load(path_);
    if (json_) {
      std::cout << file_json(path_, trees) << '\n';
    } else {
      for (const Index& index : trees.indexes()) std::cout << to_string(index) << '\n';
    }
    for (const std::string& warning : trees.warnings()) {
      std::cerr << path_ << ": warning: " << warning << '\n';
    }
    if (trees.indexes().empty()) std::cerr << path_ << ": warning: it has no trees\n";
    if (!trees.acl_obstacles().empty()) {
      std::cerr << path_ << ": note: it would not load in Arm Compute Library (ACL): "
                << join(trees.acl_obstacles(), " and ") << "; try 'mlgo format --acl'\n";
    }
    return kDone;
  }

 private:
  std::string path_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_check() { return std::make_unique<Check>(); }

}  // namespace mlgo::cli
