// Every function of OpenCL 1.2 that is not deprecated, with its number of parameters. The compiler
// reads this before each source that calls OpenCL, so that the calls go to loader.cpp. They get
// symbols of their own, since the program may link or define OpenCL's too.
#pragma once

// clang-format off
#define MLGO_OPENCL_FUNCTIONS(X) \
  X(clBuildProgram, 6) \
  X(clCompileProgram, 9) \
  X(clCreateBuffer, 5) \
  X(clCreateCommandQueue, 4) \
  X(clCreateContext, 6) \
  X(clCreateContextFromType, 5) \
  X(clCreateImage, 6) \
  X(clCreateKernel, 3) \
  X(clCreateKernelsInProgram, 4) \
  X(clCreateProgramWithBinary, 7) \
  X(clCreateProgramWithBuiltInKernels, 5) \
  X(clCreateProgramWithSource, 5) \
  X(clCreateSampler, 5) \
  X(clCreateSubBuffer, 5) \
  X(clCreateSubDevices, 5) \
  X(clCreateUserEvent, 2) \
  X(clEnqueueBarrierWithWaitList, 4) \
  X(clEnqueueCopyBuffer, 9) \
  X(clEnqueueCopyBufferRect, 13) \
  X(clEnqueueCopyBufferToImage, 9) \
  X(clEnqueueCopyImage, 9) \
  X(clEnqueueCopyImageToBuffer, 9) \
  X(clEnqueueFillBuffer, 9) \
  X(clEnqueueFillImage, 8) \
  X(clEnqueueMapBuffer, 10) \
  X(clEnqueueMapImage, 12) \
  X(clEnqueueMarkerWithWaitList, 4) \
  X(clEnqueueMigrateMemObjects, 7) \
  X(clEnqueueNDRangeKernel, 9) \
  X(clEnqueueNativeKernel, 10) \
  X(clEnqueueReadBuffer, 9) \
  X(clEnqueueReadBufferRect, 14) \
  X(clEnqueueReadImage, 11) \
  X(clEnqueueTask, 5) \
  X(clEnqueueUnmapMemObject, 6) \
  X(clEnqueueWriteBuffer, 9) \
  X(clEnqueueWriteBufferRect, 14) \
  X(clEnqueueWriteImage, 11) \
  X(clFinish, 1) \
  X(clFlush, 1) \
  X(clGetCommandQueueInfo, 5) \
  X(clGetContextInfo, 5) \
  X(clGetDeviceIDs, 5) \
  X(clGetDeviceInfo, 5) \
  X(clGetEventInfo, 5) \
  X(clGetEventProfilingInfo, 5) \
  X(clGetExtensionFunctionAddressForPlatform, 2) \
  X(clGetImageInfo, 5) \
  X(clGetKernelArgInfo, 6) \
  X(clGetKernelInfo, 5) \
  X(clGetKernelWorkGroupInfo, 6) \
  X(clGetMemObjectInfo, 5) \
  X(clGetPlatformIDs, 3) \
  X(clGetPlatformInfo, 5) \
  X(clGetProgramBuildInfo, 6) \
  X(clGetProgramInfo, 5) \
  X(clGetSamplerInfo, 5) \
  X(clGetSupportedImageFormats, 6) \
  X(clLinkProgram, 9) \
  X(clReleaseCommandQueue, 1) \
  X(clReleaseContext, 1) \
  X(clReleaseDevice, 1) \
  X(clReleaseEvent, 1) \
  X(clReleaseKernel, 1) \
  X(clReleaseMemObject, 1) \
  X(clReleaseProgram, 1) \
  X(clReleaseSampler, 1) \
  X(clRetainCommandQueue, 1) \
  X(clRetainContext, 1) \
  X(clRetainDevice, 1) \
  X(clRetainEvent, 1) \
  X(clRetainKernel, 1) \
  X(clRetainMemObject, 1) \
  X(clRetainProgram, 1) \
  X(clRetainSampler, 1) \
  X(clSetEventCallback, 4) \
  X(clSetKernelArg, 4) \
  X(clSetMemObjectDestructorCallback, 3) \
  X(clSetUserEventStatus, 2) \
  X(clUnloadPlatformCompiler, 1) \
  X(clWaitForEvents, 2)
// clang-format on

#define MLGO_PRAGMA(text) _Pragma(#text)
#define MLGO_RENAME(name, count) MLGO_PRAGMA(redefine_extname name loaded_##name)
MLGO_OPENCL_FUNCTIONS(MLGO_RENAME)
