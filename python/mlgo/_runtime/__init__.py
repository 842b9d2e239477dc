"""Matrix products on an OpenCL device."""
