// The cosine and sine by which the rotary embedding turns each pair of each token. All layers and
// heads share them.

typedef struct {
  float log2_ratio;    // Of one pair's frequency to that of the pair before.
  float interpolated;  // YaRN: a frequency is scaled by this,
  float extrapolated;  // or, by this share, left alone,
  float ramp_start;    // which falls to nothing between these pairs.
  float ramp_end;
  float magnitude;
} Frequencies;

KERNEL rope_angles(TENSOR(positions), TENSOR(divisors), TENSOR(rotations), const Frequencies it) {
  const uint4 at = position_of(get_global_id(0) * 2, SIZES(rotations));
  if (at.w != 0) return;
  const uint pair = at.x / 2;
  const int position = *(const global int*)AT(positions, (uint4)(at.y, 0, 0, 0));
  float angle = position * exp2(pair * it.log2_ratio);
  if (IS_GIVEN(divisors)) angle /= *(const global float*)AT(divisors, (uint4)(pair, 0, 0, 0));
  const float length = fmax(it.ramp_end - it.ramp_start, 0.001f);
  const float ramp = clamp((pair - it.ramp_start) / length, 0.0f, 1.0f);
  angle *= mix(it.interpolated, 1.0f, it.extrapolated * (1 - ramp));
  *(global float2*)AT(rotations, at) = (float2)(cos(angle), sin(angle)) * it.magnitude;
}
