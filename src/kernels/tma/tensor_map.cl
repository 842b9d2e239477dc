// A tensor map describes a matrix to Hopper's copy engine (TMA), which then moves boxes of it to or
// from local memory. A box is lines of 128 bytes, swizzled as in lines.cl. Beyond the matrix, the
// engine reads zeros and writes nothing.
//
// The host does not know a buffer's address. So our maps start at address 0, and the matrix's own
// address is given with each copy, as two more coordinates. One map thus serves any buffer.
//
//   dimension   0             1       2                     3
//   counts      elements      lines   16 bytes of address   2^34 bytes of address

#include "tensor_core/lines.cl"

#define LOW_ADDRESS_BITS 34

// clang-format off
#define SET_FIELD(map, field, bits, which, kind, value)                              \
  __asm__ volatile(HIDDEN_TEXT("tensormap.replace.tile." field ".global.b1024." bits \
                               " [%0], " which "%1;")                                \
                   :: "l"(map), kind(value) : "memory")
#define SET_NUMBER(map, field, number) SET_FIELD(map, field, "b32", "", "n", number)
#define SET_DIMENSION(map, dimension, size, box)                   \
  SET_FIELD(map, "global_dim", "b32", #dimension ", ", "r", size); \
  SET_FIELD(map, "box_dim", "b32", #dimension ", ", "r", box);     \
  SET_FIELD(map, "element_stride", "b32", #dimension ", ", "r", 1u)
#define SET_STRIDE(map, after, bytes) SET_FIELD(map, "global_stride", "b64", #after ", ", "l", bytes)

// For `lines` lines of `length` elements, whose starts are `stride` elements apart.
INLINE void write_map(global uint* map, const uint element_bytes, const uint length,
                      const uint lines, const ulong stride, const uint box_lines) {
  for (uint i = 0; i < TENSOR_MAP_BYTES / 4; ++i) map[i] = 0;
  SET_FIELD(map, "global_address", "b64", "", "l", 0ul);
  SET_NUMBER(map, "rank", 3);  // One less than the dimensions.
  SET_DIMENSION(map, 0, length, LINE_BYTES / element_bytes);
  SET_DIMENSION(map, 1, lines, box_lines);
  SET_DIMENSION(map, 2, 1u << (LOW_ADDRESS_BITS - 4), 1u);
  SET_DIMENSION(map, 3, 1u << (57 - LOW_ADDRESS_BITS), 1u);
  // A stride that is never used must still be valid.
  SET_STRIDE(map, 0, lines == 1 ? 16 : stride * element_bytes);
  SET_STRIDE(map, 1, 16ul);
  SET_STRIDE(map, 2, 1ul << LOW_ADDRESS_BITS);
  // Unsigned integers of the element's size.
  if (element_bytes == 1) SET_NUMBER(map, "elemtype", 0);
  if (element_bytes == 2) SET_NUMBER(map, "elemtype", 1);
  if (element_bytes == 4) SET_NUMBER(map, "elemtype", 2);
  SET_NUMBER(map, "interleave_layout", 0);
  SET_NUMBER(map, "swizzle_mode", 3);  // Of 128 bytes.
  SET_NUMBER(map, "fill_mode", 0);
  HIDDEN("fence.proxy.tensormap::generic.release.gpu;");
}

INLINE void prefetch_map(const global uint* map) {
  __asm__ volatile(HIDDEN_TEXT("prefetch.tensormap [%0];") :: "l"(map) : "memory");
}

// A matrix's start, as its coordinates in dimensions 2 and 3.
INLINE uint2 coordinates_of(const global void* matrix) {
  const ulong address = (ulong)matrix;
  return (uint2)(address % (1ul << LOW_ADDRESS_BITS) / 16, address >> LOW_ADDRESS_BITS);
}

// The mbarrier opens once this many bytes have arrived.
INLINE void expect_bytes(const uint barrier, const uint bytes) {
  __asm__ volatile(HIDDEN_TEXT("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;")
                   :: "r"(barrier), "r"(bytes) : "memory");
}

INLINE void load_box(const global uint* map, const uint2 matrix, const uint along, const uint line,
                     const uint to, const uint barrier) {
  __asm__ volatile(HIDDEN_TEXT("cp.async.bulk.tensor.4d.shared::cluster.global"
                               ".mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4, %5}], [%6];")
                   :: "r"(to), "l"(map), "r"(along), "r"(line), "r"(matrix.x), "r"(matrix.y),
                      "r"(barrier) : "memory");
}

INLINE void store_box(const global uint* map, const uint2 matrix, const uint along, const uint line,
                      const uint from) {
  __asm__ volatile(HIDDEN_TEXT("cp.async.bulk.tensor.4d.global.shared::cta.bulk_group"
                               " [%0, {%1, %2, %3, %4}], [%5]; cp.async.bulk.commit_group;")
                   :: "l"(map), "r"(along), "r"(line), "r"(matrix.x), "r"(matrix.y), "r"(from)
                   : "memory");
}

// Until all but this many of the work-item's boxes have left local memory.
// A warp always elects the same lane, so any wait of the whole warp covers that lane's.
#define AWAIT_STORES(pending) \
  __asm__ volatile(HIDDEN_TEXT("cp.async.bulk.wait_group.read %0;") :: "n"(pending) : "memory")
// clang-format on
