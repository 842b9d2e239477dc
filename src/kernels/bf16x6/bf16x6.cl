// F32 on Hopper's tensor cores. Each value is three BF16 parts, and the six largest of their nine
// products are added. The parts are made on the way, so the operands stay as they are.
//
//   B   global --(the copying warps)--> parts, STAGES steps in local --+
//   A   global --(a step ahead)-------> parts, in registers ---------wgmma--> step's sums --> sums
//
//   a stage   | TILE_N lines: parts 0 and 1 | TILE_N lines: part 2, then nothing |
//
// Tensor cores truncate as they add. So each step starts from zero with its smallest products, and
// ordinary additions gather the steps. Two warp groups take turns, to hide that work.
//
// A copying lane takes four neighbouring columns, and puts them eight lines apart, where they meet
// no conflict of banks. A multiplying lane thus has eight neighbouring columns of every 32.
//
// The host defines wgmma's text for each N0 (see hidden_ptx.hpp).

#define WGMMA 1
#define CREWS 1
#define PART_TILE_BYTES (TILE_N * LINE_BYTES)
#define STAGE_BYTES (2 * PART_TILE_BYTES)
#define BOXES (STAGES * STAGE_BYTES)
#define RING_BARRIERS (BOXES + WARPS * BOX_BYTES)
#define FLAG (RING_BARRIERS + STAGES * 16)

#include "bf16x6/parts.cl"
#include "common/descriptor.cl"
#include "common/persistent.cl"
#include "tensor_core/box_output.cl"
// These need the ones above.
#include "common/ring.cl"
#include "epilogue/reduce_in_kernel.cl"

#if !defined(A_PANEL) || !defined(B_PANEL)
#error needs A_PANEL, B_PANEL
#endif

#define COPYING_WARPS (TILE_N / 32)
#define SUMS (M0 * N0)
// Three warp groups start with 168 registers for each work-item, and those that multiply need more.
#define MOVES_REGISTERS (THREADS == 256)

// clang-format off
#define MULTIPLY(keeps, sums, a, b)                                \
  __asm__ volatile(HIDDEN_TEXT(JOIN(WGMMA_TEXT_, N0)("k16.f32.bf16.bf16", keeps ", 1, 1, 0"))       \
                   : JOIN(WGMMA_SUMS_, N0)("+f", sums)             \
                   : "r"((a)[0]), "r"((a)[1]), "r"((a)[2]), "r"((a)[3]), "l"(b))
// clang-format on

// A lane's four columns, at its first k of the next step.
typedef struct {
  const global float* from[4];  // Along x, only the first is used.
  int width;
  int left;
} Columns;

INLINE uint copying_warp(void) { return (uint)get_local_id(0) / 32 - WARPS; }

INLINE Columns own_columns(const global float* b, const Arguments args, const uint first_column,
                           const uint first_k, const uint depth) {
  const uint last = B_LAYOUT == ALONG_K ? args.n - 1 : (args.n - 1) & ~3u;
  const uint column = first_column + copying_warp() * 32 + own_lane() / 4 * 4;
  b += (first_k + own_k()) * k_stride(B_LAYOUT, B_PANEL, args.b);
  Columns columns;
  UNROLL for (uint i = 0; i < 4; ++i) {
    columns.from[i] = b + x_offset(B_LAYOUT, B_PANEL, args.b, min(column + i, last));
  }
  columns.width = args.n - min(column, last);
  columns.left = depth - own_k();
  return columns;
}

INLINE void read_shares(const Columns columns, const size_t k_step, const int left,
                        const bool aligned, Share* shares) {
  if (B_LAYOUT != ALONG_K) {
    read_four_shares(columns.from[0], k_step, left, columns.width, aligned, shares);
    return;
  }
  UNROLL for (uint i = 0; i < 4; ++i) shares[i] = read_share(columns.from[i], 1, left, aligned);
}

// Reads the next step, or zeros after the last.
INLINE void read_columns(Columns* columns, const Operand operand, Share* shares) {
  const size_t k_step = k_stride(B_LAYOUT, B_PANEL, operand);
  if (B_LAYOUT == PANELS || operand.aligned) {
    read_shares(*columns, k_step, columns->left, true, shares);
  } else {
    read_shares(*columns, k_step, columns->left, false, shares);
  }
  UNROLL for (uint i = 0; i < 4; ++i) columns->from[i] += TILE_K * k_step;
  columns->left -= TILE_K;
}

// Gives the ring as it then stands.
INLINE Ring fill_stage(const Ring ring, const Share* shares) {
  // A new mbarrier counts as open for the turn before its first.
  await_barrier(empty_barrier(ring), ring.parity ^ 1);
  const uint lines = ring.stages + ring.stage * STAGE_BYTES + copying_warp() * 32 * LINE_BYTES;
  UNROLL for (uint i = 0; i < 4; ++i) {
    uint words[PARTS][4];
    UNROLL for (uint pair = 0; pair < 4; ++pair) {
      const PairParts parts = parts_in(shares[i], pair);
      UNROLL for (uint part = 0; part < PARTS; ++part) words[part][pair] = parts.words[part];
    }
    UNROLL for (uint part = 0; part < PARTS; ++part) {
      const uint own = swizzled(own_lane() % 8, part % 2 * 4 + own_lane() / 8);
      STORE_MATRICES(lines + own + part / 2 * PART_TILE_BYTES + 8 * i * LINE_BYTES, words[part]);
    }
  }
  HIDDEN("fence.proxy.async.shared::cta;");
  SYNC_WARP();
  arrive_at(full_barrier(ring), true);
  return advanced_ring(ring);
}

INLINE void copy_all(const global float* b, const global int* indices, const Arguments args,
                     Ring ring) {
  FOR_OWN_SEGMENTS(group, segment, args.schedule) {
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
    const uint depth = depth_of(segment, args.k);
    Columns columns = own_columns(b + matrix_offset(args.b, rhs_batch(args, indices, origin.batch)),
                                  args, origin.column, segment.first_step * TILE_K, depth);
    Share even[4];
    Share odd[4];
    read_columns(&columns, args.b, even);
    NO_UNROLL for (int steps = CEIL_DIV(depth, TILE_K); steps > 0; steps -= 2) {
      read_columns(&columns, args.b, odd);
      ring = fill_stage(ring, even);
      if (steps == 1) break;
      read_columns(&columns, args.b, even);
      ring = fill_stage(ring, odd);
    }
  }
}

// A lane's two rows, at its first k of the next step.
typedef struct {
  const global float* from[2];
  int left;
} Rows;

INLINE Rows own_rows(const global float* a, const Arguments args, const uint first_row,
                     const uint first_k, const uint depth) {
  a += (first_k + own_k()) * k_stride(A_LAYOUT, A_PANEL, args.a);
  Rows rows;
  UNROLL for (uint i = 0; i < 2; ++i) {
    const uint row = min(first_row + own_row(0) + 8 * i, args.m - 1);
    rows.from[i] = a + x_offset(A_LAYOUT, A_PANEL, args.a, row);
  }
  rows.left = depth - own_k();
  return rows;
}

INLINE void read_rows(Rows* rows, const Operand operand, Share* shares) {
  const size_t k_step = k_stride(A_LAYOUT, A_PANEL, operand);
  if (A_LAYOUT == ALONG_K && operand.aligned) {
    UNROLL for (uint i = 0; i < 2; ++i) shares[i] = read_share(rows->from[i], 1, rows->left, true);
  } else {
    UNROLL for (uint i = 0; i < 2; ++i) {
      shares[i] = read_share(rows->from[i], k_step, rows->left, false);
    }
  }
  UNROLL for (uint i = 0; i < 2; ++i) rows->from[i] += TILE_K * k_step;
  rows->left -= TILE_K;
}

// Where wgmma finds half a step of one part.
INLINE ulong descriptor_of(const Ring ring, const uint part, const uint second_half) {
  return swizzled_descriptor(ring.stages + ring.stage * STAGE_BYTES,
                             part / 2 * PART_TILE_BYTES + part % 2 * 64 + second_half * 32, false);
}

// Starts a step's products, which go on while the lane reads its next rows.
INLINE void start_products(const Share* shares, const Ring ring, float* step_sums) {
  uint fragments[PARTS][8];
  UNROLL for (uint i = 0; i < 8; ++i) {
    const PairParts parts = parts_in(shares[i % 2], i / 2);
    UNROLL for (uint part = 0; part < PARTS; ++part) {
      fragments[part][i] = parts.words[part];
      HIDE("+r", fragments[part][i]);  // The fence must come after they are made.
    }
  }
  await_barrier(full_barrier(ring), ring.parity);
  if (THREADS == 256) await_turn(own_team());
  HIDDEN("wgmma.fence.sync.aligned;");
  MULTIPLY("0", step_sums, fragments[0], descriptor_of(ring, PARTS - 1, 0));
  UNROLL for (int order = PARTS - 1; order >= 0; --order) {
    UNROLL for (int at = order == PARTS - 1; at < 2 * (order + 1); ++at) {
      MULTIPLY("1", step_sums, fragments[at / 2] + at % 2 * 4,
               descriptor_of(ring, order - at / 2, at % 2));
    }
  }
  HIDDEN("wgmma.commit_group.sync.aligned;");
  if (THREADS == 256) give_turn(1 - own_team());
}

// Gives the ring as it then stands.
INLINE Ring multiply_segment(Rows rows, const Operand operand, const uint steps, Ring ring,
                             float* sums) {
  Share shares[2];
  read_rows(&rows, operand, shares);
  float step_sums[SUMS];
  UNROLL for (uint i = 0; i < SUMS; ++i) sums[i] = step_sums[i] = 0;
  NO_UNROLL for (uint step = 0; step < steps; ++step, ring = advanced_ring(ring)) {
    start_products(shares, ring, step_sums);
    read_rows(&rows, operand, shares);
    HIDDEN("wgmma.wait_group.sync.aligned 0;");
    release_stage(ring, true);
    UNROLL for (uint i = 0; i < SUMS; ++i) {
      HIDE("+f", step_sums[i]);
      sums[i] += step_sums[i];
    }
  }
  return ring;
}

// The lane's i-th quad in a box: of its upper row, and then of its lower one.
INLINE float4 own_quad(const float* sums, const uint box, const uint i) {
  sums += 16 * box + i;
  return (float4)(sums[0], sums[4], sums[8], sums[12]);
}

INLINE void write_slot(const float* sums, const uint rows, global float* slot) {
  UNROLL for (uint at = 0; at < SUMS / 4; ++at) {
    const uint row = own_row(0) + at % 4 / 2 * 8;
    const uint column = at / 4 * SUMS_ACROSS + own_lane() % 4 * 8 + at % 2 * 4;
    if (row < rows)
      *(global float4*)(slot + row * TILE_N + column) = own_quad(sums, at / 4, at % 4);
  }
}

INLINE void finish_sums(const float* sums, const TileOrigin origin, const Epilogue epilogue,
                        const Arguments args, local uchar* box) {
  NO_UNROLL for (uint turn = 0; turn < TILE_N / SUMS_ACROSS; ++turn) {
    SYNC_WARP();
    FOR_KNOWN_TURN(known, turn, TILE_N / SUMS_ACROSS) {
      UNROLL for (uint i = 0; i < 4; ++i) {
        const uint at = swizzled(own_lane() / 4 + i / 2 * 8, own_lane() % 4 * 2 + i % 2);
        *(local float4*)(box + at) = own_quad(sums, known, i);
      }
      __asm__ volatile("" ::: "memory");
    }
    SYNC_WARP();
    const TileOrigin corner = {origin.batch, origin.row + warp_row(0),
                               origin.column + turn * SUMS_ACROSS};
    finish_box(box, corner, epilogue, args);
  }
}

PERSISTENT_KERNEL void bf16x6(PRODUCT_PARAMETERS) {
  // The swizzle works on addresses, and repeats every 1024 bytes.
  local uint4 aligned[FLAG / 16 + 1] __attribute__((aligned(1024)));
  ASSERT_FITS(aligned);
  local uchar* memory = (local uchar*)aligned;
  const uint warp = own_warp();
  Ring ring = {LOCAL_ADDRESS(memory), STAGES, 0, 0};
  init_ring(ring, COPYING_WARPS, WARPS, warp, WARPS + 4);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp >= WARPS) {
    if (MOVES_REGISTERS) HIDDEN("setmaxnreg.dec.sync.aligned.u32 104;");
    if (copying_warp() < COPYING_WARPS) copy_all(b, indices, args, ring);
    return;
  }
  if (MOVES_REGISTERS) HIDDEN("setmaxnreg.inc.sync.aligned.u32 200;");
  if (THREADS == 256 && own_team() == 1) give_turn(0);
  const Epilogue epilogue = EPILOGUE;
  FOR_OWN_SEGMENTS(group, segment, args.schedule) {
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
    const uint depth = depth_of(segment, args.k);
    const Rows rows = own_rows(a + matrix_offset(args.a, origin.batch), args, origin.row,
                               segment.first_step * TILE_K, depth);
    float sums[SUMS];
    ring = multiply_segment(rows, args.a, CEIL_DIV(depth, TILE_K), ring, sums);
    if (group >= args.schedule.whole_tiles) {
      write_slot(sums, args.m - origin.row,
                 partials + slot_offset(args.schedule, group, segment.tile));
      reduce_in_kernel(partials, arrivals, (local uint*)(memory + FLAG), segment.tile, origin,
                       epilogue, args);
    } else {
      finish_sums(sums, origin, epilogue, args, memory + BOXES + warp * BOX_BYTES);
    }
    SYNC_WARP();
  }
  // No barrier may be left half way.
  if (THREADS == 256 && own_team() == 0) await_turn(0);
}
