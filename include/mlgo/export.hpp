#pragma once

// Marks what a shared build exports; everything else is hidden.
#if defined(__GNUC__)
#define MLGO_API __attribute__((visibility("default")))
#else
#define MLGO_API
#endif
