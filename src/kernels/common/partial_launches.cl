// Goes ahead of a kernel whose work-groups may be spread over several launches. Each launch after
// the first has a global offset, which `get_group_id` would ignore.

static inline size_t group_among_all_launches(const uint dimension) {
  return get_group_id(dimension) + get_global_offset(dimension) / get_local_size(dimension);
}

#undef get_group_id
#define get_group_id group_among_all_launches
#define HAS_PARTIAL_LAUNCHES
