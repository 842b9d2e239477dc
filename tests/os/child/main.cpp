// Does what its first argument says.
#include <chrono>
#include <thread>

#include "os/child.hpp"
#include "os/exclusive_file.hpp"
#include "os/program.hpp"

int main(int argc, char** argv) {
  namespace os = mlgo::os;
  const std::vector<std::string> words = os::start_program(argc, argv);
  if (words.at(0) == "exit") return std::stoi(words.at(1));
  if (!os::attach_to_parent()) return 1;
  if (words[0] == "crash") __builtin_trap();
  if (words[0] == "repeat") {
    for (const std::string& word : words) os::send_to_parent(word.c_str(), word.size() + 1);
  } else if (words[0] == "hold") {
    os::ExclusiveFile file(words.at(1));
    if (file.acquire(/*wait=*/true) == os::ExclusiveFile::Outcome::Held) os::send_to_parent("", 1);
    std::this_thread::sleep_for(std::chrono::hours(1));
  }
  for (char byte = 0; os::receive_from_parent(&byte, 1);) os::send_to_parent(&byte, 1);
}
