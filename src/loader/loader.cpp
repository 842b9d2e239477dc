// OpenCL's functions, each of which calls its namesake in the library that it opens on first use.
#include <tuple>

#include "loader/functions.h"
#include "loader/opencl_library.hpp"
#include "mlgo/opencl.hpp"

namespace {

template <typename Function>
struct Signature;

template <typename Returned, typename... Parameters>
struct Signature<Returned CL_API_CALL(Parameters...)> {
  using Result = Returned;
  template <std::size_t kPosition>
  using Parameter = std::tuple_element_t<kPosition, std::tuple<Parameters...>>;
};

}  // namespace

// FIRST_2(EACH, name) is EACH(name, 0), EACH(name, 1).
#define FIRST_1(EACH, name) EACH(name, 0)
#define FIRST_2(EACH, name) FIRST_1(EACH, name), EACH(name, 1)
#define FIRST_3(EACH, name) FIRST_2(EACH, name), EACH(name, 2)
#define FIRST_4(EACH, name) FIRST_3(EACH, name), EACH(name, 3)
#define FIRST_5(EACH, name) FIRST_4(EACH, name), EACH(name, 4)
#define FIRST_6(EACH, name) FIRST_5(EACH, name), EACH(name, 5)
#define FIRST_7(EACH, name) FIRST_6(EACH, name), EACH(name, 6)
#define FIRST_8(EACH, name) FIRST_7(EACH, name), EACH(name, 7)
#define FIRST_9(EACH, name) FIRST_8(EACH, name), EACH(name, 8)
#define FIRST_10(EACH, name) FIRST_9(EACH, name), EACH(name, 9)
#define FIRST_11(EACH, name) FIRST_10(EACH, name), EACH(name, 10)
#define FIRST_12(EACH, name) FIRST_11(EACH, name), EACH(name, 11)
#define FIRST_13(EACH, name) FIRST_12(EACH, name), EACH(name, 12)
#define FIRST_14(EACH, name) FIRST_13(EACH, name), EACH(name, 13)

#define PARAMETER(name, position) Signature<decltype(name)>::Parameter<position> argument##position
#define ARGUMENT(name, position) argument##position

#define FORWARD(name, count)                                                           \
  Signature<decltype(name)>::Result CL_API_CALL name(FIRST_##count(PARAMETER, name)) { \
    static auto* const loaded =                                                        \
        reinterpret_cast<decltype(&name)>(mlgo::loader::find_function(#name));         \
    return loaded(FIRST_##count(ARGUMENT, name));                                      \
  }

extern "C" {
MLGO_OPENCL_FUNCTIONS(FORWARD)
}
