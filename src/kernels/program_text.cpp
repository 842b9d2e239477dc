#include "kernels/program_text.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <utility>

#include "base/text.hpp"

namespace mlgo::kernels {
namespace {

constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "kernel_files.inc"
};

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

std::string_view embedded(const std::string& name) {
  for (const auto& [known, text] : kFiles) {
    if (known == name) return text;
  }
  throw std::logic_error("there is no OpenCL file " + name);
}

/// `seen` holds the files that the compiler has surely read by now.
void expand(const std::string& name, std::set<std::string>& seen, std::string& text) {
  if (!seen.insert(name).second) return;
  std::string guard = "INCLUDED_" + name;
  std::replace_if(
      guard.begin(), guard.end(), [](char c) { return c == '/' || c == '.'; }, '_');
  const auto mark = [&](std::size_t line) {
    text += "#line " + std::to_string(line) + " \"" + name + "\"\n";
  };
  text += "#ifndef " + guard + "\n#define " + guard + "\n";
  mark(1);

  constexpr std::string_view kInclude = "#include \"";
  int open_conditions = 0;
  std::string_view rest = embedded(name);
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    open_conditions += starts_with(line, "#if") - starts_with(line, "#endif");
    if (!starts_with(line, kInclude)) {
      text.append(line).append("\n");
      // The compiler may have skipped the marks within the condition.
      if (starts_with(line, "#endif")) mark(number + 1);
      continue;
    }
    // What a condition includes may be skipped, so it has to be there again for the next to ask.
    std::set<std::string> perhaps_seen = seen;
    expand(std::string(line.substr(kInclude.size(), line.rfind('"') - kInclude.size())),
           open_conditions > 0 ? perhaps_seen : seen, text);
    mark(number + 1);
  }
  text += "#endif\n";
}

}  // namespace

std::string_view program_text(const std::vector<std::string>& files, const std::string& generated) {
  struct Texts {
    std::mutex mutex;
    std::map<std::string, std::string> by_key;
  };
  // Never freed: a build in the background may still be reading one while the process exits.
  static auto* const texts = new Texts;
  const std::lock_guard lock(texts->mutex);
  std::string& text = texts->by_key[join(files) + generated];
  if (text.empty()) {
    std::string made = generated;
    std::set<std::string> seen;
    for (const std::string& file : files) expand(file, seen, made);
    text = std::move(made);
  }
  return text;
}

}  // namespace mlgo::kernels
