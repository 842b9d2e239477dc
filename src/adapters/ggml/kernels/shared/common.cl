// Comes first in every program. The host defines THREADS, the size of a work-group.

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// Where a tensor lies in its buffer, in bytes, with the fastest dimension first.
typedef struct {
  ulong offset;
  ulong stride[4];
  uint size[4];
} Layout;

// A tensor is two arguments. One that is left out has sizes of zero.
#define TENSOR(name) global char *name##_memory, const Layout name
#define PASS(name) name##_memory, name
#define IS_GIVEN(name) (name.size[0] != 0)
#define SIZES(name) ((uint4)(name.size[0], name.size[1], name.size[2], name.size[3]))
#define AT(name, position) (name##_memory + offset_of(name, position))

INLINE ulong offset_of(const Layout tensor, const uint4 at) {
  return tensor.offset + at.x * tensor.stride[0] + at.y * tensor.stride[1] +
         at.z * tensor.stride[2] + at.w * tensor.stride[3];
}

// The position of the `index`th element. Past the end, its w is too large.
INLINE uint4 position_of(const uint index, const uint4 sizes) {
  const uint row = index / sizes.x;
  const uint plane = row / sizes.y;
  return (uint4)(index % sizes.x, row % sizes.y, plane % sizes.z, plane / sizes.z);
}

// The start of this work-group's row, where each has one.
INLINE uint4 row_of_group(const Layout tensor) {
  return position_of(get_group_id(0), (uint4)(1, SIZES(tensor).yzw));
}
