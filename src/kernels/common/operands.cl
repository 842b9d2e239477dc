// Reads A and B, each in its own type.
//
// The host names the types of A, B and C, and puts their files from types/ ahead of the program.
// types/f32.cl lists what such a file gives. OF_A(READ1) is then F32_READ1, F16_READ1 or the like.

#include "common/addressing.cl"

#if !defined(A_TYPE) || !defined(B_TYPE) || !defined(B_IN_BLOCKS)
#error needs A_TYPE, B_TYPE, B_IN_BLOCKS
#endif

#define OF_A(name) JOIN(A_TYPE, _##name)
#define OF_B(name) JOIN(B_TYPE, _##name)

#define a_t OF_A(T)
#define b_t OF_B(T)

// Sums of 8-bit integers are unsigned, so that they may wrap on the way. The host has checked that
// the result fits.
#define INTEGERS OF_A(IS_INTEGER)
#if INTEGERS
#define sum_t uint
#else
#define sum_t float
#endif
typedef JOIN(sum_t, 4) sum4_t;

// Code that serves both operands takes one of these, and a pointer to either's elements. That has a
// type where it can: with none, NVIDIA's compiler loses addresses that go to cp.async.
#define LHS 0
#define RHS 1
#if OF_A(BYTES) == OF_B(BYTES)
typedef const global a_t* elements_t;
#else
typedef const global void* elements_t;
#endif

INLINE elements_t advanced(const int side, elements_t from, const size_t count) {
  if (side == LHS) return (const global a_t*)from + count;
  return (elements_t)((const global b_t*)from + count);
}

INLINE sum_t read_one(const int side, elements_t from) {
#if !B_IN_BLOCKS
  if (side == RHS) return OF_B(READ1)((const global b_t*)from);
#endif
  return OF_A(READ1)((const global a_t*)from);
}

// A quad is four neighbouring elements. An aligned one starts at a multiple of its size.
INLINE sum4_t read_whole_quad(const int side, elements_t from, const bool aligned) {
#if !B_IN_BLOCKS
  const global b_t* b = (const global b_t*)from;
  if (side == RHS) return aligned ? OF_B(READ4_ALIGNED)(b) : OF_B(READN)(4, b);
#endif
  const global a_t* a = (const global a_t*)from;
  return aligned ? OF_A(READ4_ALIGNED)(a) : OF_A(READN)(4, a);
}

// The first `count` elements of a quad, then zeros. An aligned quad is whole or absent.
INLINE sum4_t read_quad(const int side, elements_t from, const int count, const bool aligned) {
  sum4_t four = 0;
  if (aligned) {
    if (count > 0) four = read_whole_quad(side, from, true);
  } else {
    if (count > 0) four.s0 = read_one(side, from);
    if (count > 1) four.s1 = read_one(side, advanced(side, from, 1));
    if (count > 2) four.s2 = read_one(side, advanced(side, from, 2));
    if (count > 3) four.s3 = read_one(side, advanced(side, from, 3));
  }
  return four;
}

INLINE void scatter_quad(const sum4_t four, sum_t* to, const int stride) {
  to[0] = four.s0;
  to[stride] = four.s1;
  to[2 * stride] = four.s2;
  to[3 * stride] = four.s3;
}

INLINE sum4_t gather_quad(const sum_t* from) {
  return (sum4_t)(from[0], from[1], from[2], from[3]);
}
