// The heuristics library alone, for a runtime that brings its own kernels. It needs no OpenCL.

#include <cstdint>
#include <iostream>

#include <mlgo/heuristics.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: choose FILE.mlgo IP\n";
    return 2;
  }
  try {
    const mlgo::Heuristics trees = mlgo::Heuristics::load(argv[1]);
    for (const std::uint32_t m : {1, 512}) {
      const mlgo::Query query{argv[2], mlgo::DataType::F32, {m, 768, 768}};
      const auto choice = trees.choose(query);
      std::cout << "m = " << m << ": " << (choice ? to_string(choice->config) : "no tree") << '\n';
    }
  } catch (const mlgo::ParseError& error) {
    std::cerr << error.what() << '\n' << error.excerpt() << '\n';
    return 1;
  } catch (const mlgo::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
