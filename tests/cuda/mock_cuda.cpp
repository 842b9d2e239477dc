// CUDA's driver and cuBLASLt, as far as `mlgo bench` uses them, in F32 on the host. Of the
// candidates that it names, only one can run, is fast and is right. It has none for K = 13.

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <thread>
#include <vector>

namespace {

constexpr int kInvalidValue = 7;
constexpr int kNotSupported = 15;

enum Algorithm : std::uint8_t { kSlowAndWrong, kMarkedUnusable, kRefused, kRight, kAlgorithms };

struct Descriptor {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = 0;
  std::map<int, std::int64_t> attributes{{3, 0}, {5, 1}, {6, 0}};

  bool is_transposed() const { return attributes.at(3) == 1; }
  std::int64_t batch() const { return attributes.at(5); }
  std::int64_t at(std::int64_t matrix, std::int64_t row, std::int64_t column) const {
    return matrix * attributes.at(6) + column * stride + row;
  }
};

struct Candidate {
  std::uint64_t algorithm[8];
  std::size_t workspace_bytes;
  int status;
  char rest[20];
};

using Graph = std::vector<std::function<void()>>;

struct Stream {
  Graph* capturing = nullptr;
};

template <typename Object>
int create(Object** place, const Object& object = {}) {
  *place = new Object(object);
  return 0;
}

template <typename Object>
int destroy(Object* object) {
  delete object;
  return 0;
}

int copy(void* to, const void* from, std::size_t size) {
  std::memcpy(to, from, size);
  return 0;
}

int set(Descriptor* descriptor, int attribute, const void* value, std::size_t size) {
  // The workspace and the batch stride have 64 bits.
  if (size != (attribute == 1 || attribute == 6 ? 8 : 4)) return kInvalidValue;
  return copy(&descriptor->attributes[attribute], value, size);
}

void multiply(bool transposed, const float* a, const Descriptor& a_layout, const float* b,
              const Descriptor& b_layout, float* d, const Descriptor& d_layout) {
  for (std::int64_t matrix = 0; matrix < d_layout.batch(); ++matrix) {
    for (std::int64_t i = 0; i < d_layout.rows; ++i) {
      for (std::int64_t j = 0; j < d_layout.columns; ++j) {
        float sum = 0;
        for (std::int64_t k = 0; k < b_layout.rows; ++k) {
          sum += a[transposed ? a_layout.at(matrix, k, i) : a_layout.at(matrix, i, k)] *
                 b[b_layout.at(matrix, k, j)];
        }
        d[d_layout.at(matrix, i, j)] = sum;
      }
    }
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter): NVIDIA's interface.
extern "C" {

int cuInit(unsigned) { return 0; }
int cuGetErrorString(int, const char**) { return 0; }
int cuDeviceGet(int*, int index) { return index; }
// An empty name is a part of any device's.
int cuDeviceGetName(char*, int, int) { return 0; }
int cuDevicePrimaryCtxRetain(void**, int) { return 0; }
int cuCtxSetCurrent(void*) { return 0; }
int cuCtxSynchronize() { return 0; }

int cuMemAlloc_v2(void** memory, std::size_t size) {
  *memory = std::malloc(size);
  return 0;
}
int cuMemFree_v2(void* memory) {
  std::free(memory);
  return 0;
}
int cuMemcpyHtoD_v2(void* to, const void* from, std::size_t size) { return copy(to, from, size); }
int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t size) { return copy(to, from, size); }
int cuMemcpyDtoD_v2(void* to, const void* from, std::size_t size) { return copy(to, from, size); }
int cuMemsetD8_v2(void* to, unsigned char byte, std::size_t size) {
  std::memset(to, byte, size);
  return 0;
}

int cuStreamCreate(Stream** stream, unsigned) { return create(stream); }
int cuStreamDestroy_v2(Stream* stream) { return destroy(stream); }
int cuStreamBeginCapture_v2(Stream* stream, int) { return create(&stream->capturing); }
int cuStreamEndCapture(Stream* stream, Graph** graph) {
  *graph = stream->capturing;
  stream->capturing = nullptr;
  return 0;
}
int cuGraphInstantiateWithFlags(Graph** executable, const Graph* graph, unsigned long long) {
  return create(executable, *graph);
}
int cuGraphLaunch(const Graph* executable, Stream*) {
  for (const auto& work : *executable) work();
  return 0;
}
int cuGraphDestroy(Graph* graph) { return destroy(graph); }
int cuGraphExecDestroy(Graph* executable) { return destroy(executable); }

std::size_t cublasLtGetVersion() { return 130'102; }
int cublasLtCreate(int** handle) { return create(handle); }
int cublasLtDestroy(int* handle) { return destroy(handle); }
int cublasLtMatmulDescCreate(Descriptor** made, int, int) { return create(made); }
int cublasLtMatmulPreferenceCreate(Descriptor** made) { return create(made); }
int cublasLtMatrixLayoutCreate(Descriptor** made, int, std::int64_t rows, std::int64_t columns,
                               std::int64_t stride) {
  return create(made, {rows, columns, stride});
}
int cublasLtMatmulDescDestroy(Descriptor* made) { return destroy(made); }
int cublasLtMatmulPreferenceDestroy(Descriptor* made) { return destroy(made); }
int cublasLtMatrixLayoutDestroy(Descriptor* made) { return destroy(made); }
int cublasLtMatmulDescSetAttribute(Descriptor* of, int name, const void* value, std::size_t size) {
  return set(of, name, value, size);
}
int cublasLtMatmulPreferenceSetAttribute(Descriptor* of, int name, const void* value,
                                         std::size_t size) {
  return set(of, name, value, size);
}
int cublasLtMatrixLayoutSetAttribute(Descriptor* of, int name, const void* value,
                                     std::size_t size) {
  return set(of, name, value, size);
}

int cublasLtMatmulAlgoGetHeuristic(int*, Descriptor*, Descriptor*, const Descriptor* b, Descriptor*,
                                   Descriptor*, Descriptor*, int, Candidate* found, int* count) {
  if (b->rows == 13) return kNotSupported;
  for (*count = 0; *count < kAlgorithms; ++*count) {
    found[*count].algorithm[0] = *count;
    found[*count].status = *count == kMarkedUnusable ? kNotSupported : 0;
  }
  return 0;
}

int cublasLtMatmul(int*, const Descriptor* operation, const float* alpha, const float* a,
                   const Descriptor* a_layout, const float* b, const Descriptor* b_layout,
                   const float* beta, const float*, const Descriptor*, float* d,
                   const Descriptor* d_layout, const std::uint64_t* algorithm, void*, std::size_t,
                   Stream* stream) {
  if (*alpha != 1 || *beta != 0 || *algorithm == kMarkedUnusable) return kInvalidValue;
  if (*algorithm == kRefused) return kNotSupported;
  std::function<void()> work = [] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  if (*algorithm == kRight) {
    work = [=, transposed = operation->is_transposed(), a_layout = *a_layout, b_layout = *b_layout,
            d_layout = *d_layout] { multiply(transposed, a, a_layout, b, b_layout, d, d_layout); };
  }
  if (stream->capturing != nullptr) {
    stream->capturing->push_back(work);
  } else {
    work();
  }
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-named-parameter)
