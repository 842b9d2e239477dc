#pragma once

// Marks what a shared build exports; everything else is hidden.
#if defined(MLGO_BUILDING_DLL)
#define MLGO_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define MLGO_API __attribute__((visibility("default")))
#else
#define MLGO_API
#endif
