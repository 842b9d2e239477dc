// The types of a cache: reading eight elements of a row, and quantising a block of 32.

// By way of registers, as in load_f16.
INLINE float8 eight_f16(const global char* row, const uint index) {
  const uint4 halves = ((const global uint4*)row)[index];
  const union {
    uint words[4];
    ushort each[8];
  } bits = {{halves.x, halves.y, halves.z, halves.w}};
  return vload_half8(0, (const half*)bits.each);
}

INLINE float8 eight_bf16(const global char* row, const uint index) {
  return as_float8(convert_uint8(as_ushort8(((const global uint4*)row)[index])) << 16);
}

// A block is a half, which scales it, then its integers. So it is aligned to two bytes at best.
#define BYTES_q8_0 34
#define BYTES_q4_0 18

INLINE ushort4 eight_bytes(const global char* block, const uint index) {
  return vload4(index, (const global ushort*)block + 1);
}

INLINE float8 eight_q8_0(const global char* row, const uint index) {
  const global char* block = row + index / 4 * BYTES_q8_0;
  const char8 integers = as_char8(eight_bytes(block, index % 4));
  return convert_float8(integers) * vload_half(0, (const global half*)block);
}

// The first 16 elements are the low nibbles.
INLINE float8 eight_q4_0(const global char* row, const uint index) {
  const global char* block = row + index / 4 * BYTES_q4_0;
  const uchar8 integers = as_uchar8(eight_bytes(block, index % 2) >> (ushort)(index % 4 / 2 * 4));
  return (convert_float8(integers & (uchar)15) - 8) * vload_half(0, (const global half*)block);
}

// The first element of the largest magnitude.
INLINE float extreme_of(const global float* x) {
  float extreme = 0;
  for (uint i = 0; i < 32; ++i) extreme = fabs(x[i]) > fabs(extreme) ? x[i] : extreme;
  return extreme;
}

INLINE void quantize_q8_0(const global float* x, global char* block) {
  const float scale = fabs(extreme_of(x)) / 127, inverse = scale == 0 ? 0 : 1 / scale;
  vstore_half(scale, 0, (global half*)block);
  for (uint i = 0; i < 32; ++i) block[2 + i] = convert_char_sat_rte(x[i] * inverse);
}

INLINE void quantize_q4_0(const global float* x, global char* block) {
  const float scale = extreme_of(x) / -8, inverse = scale == 0 ? 0 : 1 / scale;
  vstore_half(scale, 0, (global half*)block);
  for (uint i = 0; i < 16; ++i) {
    const int2 pair = min(convert_int2((float2)(x[i], x[i + 16]) * inverse + 8.5f), 15);
    block[2 + i] = pair.x | pair.y << 4;
  }
}
