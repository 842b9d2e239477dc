// A tensor map describes a matrix and its batches to Hopper's copy engine (TMA), which then moves
// boxes of it to local memory. A box is rows of 128 bytes, swizzled as in lines.cl. Beyond
// the matrix, the engine reads zeros.
//
// The host does not know a buffer's address, so each work-group makes its own maps.

#include "tensor_core/lines.cl"

// Dimension 0 is contiguous, 1 counts its lines, and 2 and 3 are the inner and the outer batch.
typedef struct {
  ulong address;
  uint sizes[4];
  ulong strides[4];  // In elements. 0 repeats one matrix.
} Tensor;

INLINE uint mapped_size(const Tensor tensor, const uint dimension) {
  return tensor.strides[dimension] == 0 ? 1 : tensor.sizes[dimension];
}

// In bytes. One that is never used must still be valid.
INLINE ulong mapped_stride(const Tensor tensor, const uint dimension) {
  return mapped_size(tensor, dimension) == 1 ? 16 : tensor.strides[dimension] * ELEMENT_BYTES;
}

// clang-format off
#define SET_FIELD(draft, field, bits, which, kind, value)                             \
  __asm__ volatile(HIDDEN_TEXT("tensormap.replace.tile." field ".shared::cta.b1024." bits \
                               " [%0], " which "%1;")                                     \
                   :: "r"(draft), kind(value) : "memory")
#define SET_NUMBER(draft, field, number) SET_FIELD(draft, field, "b32", "", "n", number)
#define SET_DIMENSION(draft, dimension, size, box)                  \
  SET_FIELD(draft, "global_dim", "b32", #dimension ", ", "r", size); \
  SET_FIELD(draft, "box_dim", "b32", #dimension ", ", "r", box);     \
  SET_FIELD(draft, "element_stride", "b32", #dimension ", ", "r", 1u)
#define SET_STRIDE(draft, after, bytes) \
  SET_FIELD(draft, "global_stride", "b64", #after ", ", "l", bytes)

INLINE void describe(const Tensor tensor, const uint box_lines, const uint draft) {
  SET_FIELD(draft, "global_address", "b64", "", "l", tensor.address);
  SET_NUMBER(draft, "rank", 3);  // One less than the dimensions.
  SET_DIMENSION(draft, 0, tensor.sizes[0], LINE_BYTES / ELEMENT_BYTES);
  SET_DIMENSION(draft, 1, mapped_size(tensor, 1), box_lines);
  SET_DIMENSION(draft, 2, mapped_size(tensor, 2), 1u);
  SET_DIMENSION(draft, 3, mapped_size(tensor, 3), 1u);
  SET_STRIDE(draft, 0, mapped_stride(tensor, 1));
  SET_STRIDE(draft, 1, mapped_stride(tensor, 2));
  SET_STRIDE(draft, 2, mapped_stride(tensor, 3));
  // Unsigned integers of the element's size.
  SET_NUMBER(draft, "elemtype", ELEMENT_BYTES - 1);
  SET_NUMBER(draft, "interleave_layout", 0);
  SET_NUMBER(draft, "swizzle_mode", 3);  // Of 128 bytes.
  SET_NUMBER(draft, "fill_mode", 0);
}

INLINE void publish_map(const uint draft, const ulong map) {
  SYNC_WARP();
  __asm__ volatile(HIDDEN_TEXT("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic"
                               ".release.gpu.sync.aligned [%0], [%1], 128;")
                   :: "l"(map), "r"(draft) : "memory");
  SYNC_WARP();
}

// A whole warp drafts two maps in local memory, and writes them from the global address `maps` on.
// The second has boxes of `last_lines`: the engine is slow to fill lines that lie beyond the matrix.
INLINE void make_maps(const Tensor tensor, const uint box_lines, const uint last_lines,
                      local uchar* draft, const ulong maps) {
  ((local uint*)draft)[own_lane()] = 0;
  SYNC_WARP();
  if (own_lane() == 0) describe(tensor, box_lines, LOCAL_ADDRESS(draft));
  publish_map(LOCAL_ADDRESS(draft), maps);
  if (own_lane() == 0) SET_FIELD(LOCAL_ADDRESS(draft), "box_dim", "b32", "1, ", "r", last_lines);
  publish_map(LOCAL_ADDRESS(draft), maps + TENSOR_MAP_BYTES);
}

// Before a work-item first uses them: the engine may still hold an earlier launch's.
INLINE void acquire_maps(const ulong maps) {
  __asm__ volatile(HIDDEN_TEXT("fence.proxy.tensormap::generic.acquire.gpu [%0], 128; "
                               "fence.proxy.tensormap::generic.acquire.gpu [%1], 128; "
                               "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;")
                   :: "l"(maps), "l"(maps + TENSOR_MAP_BYTES) : "memory");
}

// The mbarrier opens once this many bytes have arrived.
INLINE void expect_bytes(const uint barrier, const uint bytes) {
  __asm__ volatile(HIDDEN_TEXT("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;")
                   :: "r"(barrier), "r"(bytes) : "memory");
}

INLINE void load_box(const ulong map, const uint along, const uint line, const Batch batch,
                     const uint to, const uint barrier) {
  __asm__ volatile(HIDDEN_TEXT("cp.async.bulk.tensor.4d.shared::cluster.global"
                               ".mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4, %5}], [%6];")
                   :: "r"(to), "l"(map), "r"(along), "r"(line), "r"(batch.inner), "r"(batch.outer),
                      "r"(barrier) : "memory");
}
// clang-format on
