// Reads and writes the types of tensors as floats, WIDTH (1 or 4) aligned elements at a time.

#ifndef WIDTH
#define WIDTH 1
#endif

#if WIDTH == 4
typedef float4 floats;
typedef uint4 uints;
typedef ulong bits_of_halves;
#define WIDE(name) name##4
#define FOLD(operation, v) operation(operation((v).x, (v).y), operation((v).z, (v).w))
#else
typedef float floats;
typedef uint uints;
typedef ushort bits_of_halves;
#define WIDE(name) name
#define FOLD(operation, v) (v)
#endif

#define LOAD(type, from) JOIN(load_, type)(from)
#define STORE(type, value, to) JOIN(store_, type)(value, to)

// The first element of this work-item, where each has one vector.
INLINE uint4 position_of_item(const Layout tensor) {
  return position_of(get_global_id(0) * WIDTH, SIZES(tensor));
}

INLINE floats load_f32(const global char* from) { return *(const global floats*)from; }
INLINE void store_f32(const floats value, global char* to) { *(global floats*)to = value; }

// NVIDIA moves a vector of halves one by one. By way of registers it is a single access.
typedef union {
  bits_of_halves whole;
  ushort each[WIDTH];
} Halves;

INLINE floats load_f16(const global char* from) {
  const Halves halves = {*(const global bits_of_halves*)from};
  return WIDE(vload_half)(0, (const half*)halves.each);
}
INLINE void store_f16(const floats value, global char* to) {
  Halves halves;
  WIDE(vstore_half)(value, 0, (half*)halves.each);
  *(global bits_of_halves*)to = halves.whole;
}

INLINE floats load_bf16(const global char* from) {
  return WIDE(as_float)(WIDE(convert_uint)(*(const global WIDE(ushort)*)from) << 16);
}
INLINE void store_bf16(const floats value, global char* to) {
  const uints bits = WIDE(as_uint)(value);
  const uints nearest_even = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
  const uints quiet_nan = (bits >> 16) | 0x40;
  *(global WIDE(ushort)*)to = WIDE(convert_ushort)(isnan(value) ? quiet_nan : nearest_even);
}
