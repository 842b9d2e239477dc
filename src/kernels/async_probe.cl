// Proves that the driver builds and runs the inline PTX that `async=1` needs. With 32 work-items it
// reverses 32 quads by way of local memory, and asks for a zero in place of every odd one.

kernel void async_probe(const global float4* from, global float4* to) {
  local float4 quads[32];
  const uint id = get_local_id(0);
  COPY_ASYNC_OR_ZERO("cg", "16", quads + id, from + id, id % 2 == 0);
  COMMIT_COPIES();
  AWAIT_COPIES(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  to[id] = quads[31 - id];
}
