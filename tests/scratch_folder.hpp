#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>

namespace mlgo::testing {

/// A new folder that goes when the test ends.
class ScratchFolder {
 public:
  ScratchFolder() {
    namespace fs = std::filesystem;
    do {
      const std::string name = "mlgo-" + std::to_string(std::random_device()());
      path_ = (fs::temp_directory_path() / name).string();
    } while (!fs::create_directory(path_));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::string path(const std::string& name) const { return path_ + '/' + name; }

  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(std::filesystem::u8path(path(name)), std::ios::binary) << bytes;
    return path(name);
  }

  std::string read(const std::string& name) const {
    std::ifstream file(std::filesystem::u8path(path(name)), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::string path_;
};

}  // namespace mlgo::testing
