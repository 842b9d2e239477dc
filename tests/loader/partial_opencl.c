// A library with one of OpenCL's functions.
int clGetPlatformIDs(unsigned room, void** platforms, unsigned* count) {
  if (room > 0) platforms[0] = 0;
  if (count) *count = 1;
  return 0;
}
