// Gives each entry of `experts` a slot, so that each tile of slots has one expert, and lists those.
// An entry that names no expert gets UINT_MAX. There is one work-group.

KERNEL sort_by_expert(TENSOR(experts), TENSOR(slots), TENSOR(tile_experts), const uint tile_rows) {
  local uint next[EXPERTS];  // First each expert's entries, and then its next free slot.
  global uint* tiles = (global uint*)AT(tile_experts, (uint4)0);
  const uint entries = slots.size[0] * slots.size[1];
  FOR_COLUMNS(expert, EXPERTS) next[expert] = 0;
  FOR_COLUMNS(tile, tile_experts.size[0]) tiles[tile] = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  FOR_COLUMNS(i, entries) {
    const uint expert = *(const global uint*)AT(experts, position_of(i, SIZES(slots)));
    if (expert < EXPERTS) atomic_inc(&next[expert]);
  }
  SYNC();
  if (get_local_id(0) == 0) {
    for (uint expert = 0, tile = 0; expert < EXPERTS; ++expert) {
      const uint end = tile + CEIL_DIV(next[expert], tile_rows);
      next[expert] = tile * tile_rows;
      while (tile < end) tiles[tile++] = expert;
    }
  }
  SYNC();
  FOR_COLUMNS(i, entries) {
    const uint4 at = position_of(i, SIZES(slots));
    const uint expert = *(const global uint*)AT(experts, at);
    *(global uint*)AT(slots, at) = expert < EXPERTS ? atomic_inc(&next[expert]) : UINT_MAX;
  }
}
