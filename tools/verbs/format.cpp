#include <iostream>

#include "base/files.hpp"
#include "cli/options.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::cli {
namespace {

class Format : public Verb {
 public:
  void declare(CLI::App& command) override {
    command.add_option("FILE", path_, "A .mlgo file")->required()->type_name("");
    command.add_flag("--acl", is_plain_, "Write the plain form that Arm Compute Library loads");
    command.add_option("-o,--output", output_, "Write to a file instead of standard output")
        ->type_name("FILE");
  }

  ExitStatus run() override {
    const Heuristics trees = Heuristics::load(path_);
    const Dialect dialect = is_plain_ ? Dialect::Acl : Dialect::Canonical;
    if (output_.empty()) {
      std::cout << trees.text(dialect);
    } else {
      refuse_to_overwrite(output_, {path_});
      trees.save(output_, dialect);
    }
    for (const std::string& warning : is_plain_ ? trees.acl_warnings() : trees.warnings()) {
      std::cerr << path_ << ": warning: " << warning << '\n';
    }
    return kDone;
  }

 private:
  std::string path_;
  std::string output_;
  bool is_plain_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_format() { return std::make_unique<Format>(); }

}  // namespace mlgo::cli
