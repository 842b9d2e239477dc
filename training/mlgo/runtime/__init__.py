"""Matrix products on an OpenCL device. Import its classes from `mlgo` itself."""
