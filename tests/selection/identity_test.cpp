#include "selection/identity.hpp"

#include <gtest/gtest.h>

namespace mlgo::selection {
namespace {

std::string names(const Identity& identity) { return identity.ip + " " + identity.family; }

TEST(Identity, Gpus) {
  const std::pair<DeviceFacts, const char*> cases[] = {
      {{"Mali-G76 r0p0", "ARM"}, "g76 bifrost"},
      {{"Mali-G71", "ARM"}, "g71 bifrost"},
      {{"Mali-G710 MC10 r0p0", "ARM"}, "g710 valhall"},
      {{"Mali-G57 MC2 r0p1", "ARM"}, "g57 valhall"},
      {{"Mali-G78AE r0p1", "ARM"}, "g78ae valhall"},
      {{"Mali-G52LIT", "ARM"}, "g52lit bifrost"},
      {{"Mali-LODX r0p0", "ARM"}, "g610 valhall"},
      {{"Immortalis-G715", "ARM"}, "g715 valhall"},
      {{"Mali-G720 MC7", "ARM"}, "g720 fifthgen"},
      {{"Mali-G925-Immortalis MC11 r0p1", "ARM"}, "g925 fifthgen"},
      {{"Mali-T628", "ARM"}, "t600 midgard"},
      {{"Mali-T880", "ARM"}, "t800 midgard"},
      {{"QUALCOMM Adreno(TM)", "QUALCOMM", "OpenCL 3.0 Adreno(TM) 740"}, "adreno740 adreno7xx"},
      {{"QUALCOMM Adreno(TM) 650", "QUALCOMM", "OpenCL 2.0"}, "adreno650 adreno6xx"},
      {{"QUALCOMM Adreno(TM)", "QUALCOMM", "OpenCL 2.0"}, "adreno adreno"},
      {{"NVIDIA H100 80GB HBM3", "NVIDIA Corporation", "", true, 90}, "h100 sm90"},
      {{"NVIDIA H100 PCIe", "NVIDIA Corporation", "", true, 90}, "h100 sm90"},
      {{"NVIDIA H200", "NVIDIA Corporation", "", true, 90}, "h200 sm90"},
      {{"NVIDIA H200", "NVIDIA Corporation"}, "h200 sm90"},
      {{"NVIDIA A100-SXM4-40GB", "NVIDIA Corporation", "", true, 80}, "a100 sm80"},
      {{"NVIDIA GeForce RTX 4070 Ti", "NVIDIA Corporation", "", true, 89}, "rtx4070ti sm89"},
      {{"Tesla T4", "NVIDIA Corporation", "", true, 75}, "t4 sm75"},
      {{"Tesla T4", "NVIDIA Corporation"}, "t4 nvidia"},
      {{"gfx1030", "Advanced Micro Devices, Inc."}, "gfx1030 gfx10"},
      {{"gfx90a:sramecc+:xnack-", "Advanced Micro Devices, Inc."}, "gfx90a gfx9"},
      {{"Ellesmere", "Advanced Micro Devices, Inc."}, "ellesmere amd"},
      {{"AMD Radeon RX 6800 XT (radeonsi, navi21)", "AMD"}, "rx6800xt amd"},
      {{"Intel(R) Arc(TM) A770 Graphics", "Intel(R) Corporation"}, "arca770 intel"},
      {{"Intel(R) UHD Graphics 630", "Intel(R) Corporation"}, "uhd630 intel"},
      {{"PowerVR GE8320", "Imagination Technologies"}, "powervrge8320 imagination"},
      {{"9000, [fast] #1\n", "Acme"}, "gpu9000 acme"},
      {{"", ""}, "gpu gpu"},
  };
  for (auto [facts, expected] : cases) {
    facts.is_gpu = true;
    EXPECT_EQ(names(identify(facts)), expected) << facts.name;
    EXPECT_TRUE(identify(facts).is_gpu) << facts.name;
  }
}

TEST(Identity, NamesThatChangedKeepTheirFormerOnes) {
  const std::pair<DeviceFacts, const char*> cases[] = {
      {{"Apple M2", "Apple"}, "applem2 apple:"},
      {{"Apple M2 Max", "Apple"}, "applem2max apple: applem2"},
      {{"NVIDIA GeForce RTX 4070 Laptop GPU", "NVIDIA", "", true, 89},
       "rtx4070laptop sm89: rtx4070"},
      {{"GeForce RTX 2080 with Max-Q Design", "NVIDIA", "", true, 75},
       "rtx2080laptop sm75: rtx2080"},
      {{"llvmpipe (LLVM 15.0.6, 256 bits)", "Mesa/X.org"}, "llvmpipe mesa: llvmpipellvm15"},
      {{"AMD Radeon Graphics (radeonsi, renoir, LLVM 17.0.6, DRM 3.57)", "AMD"},
       "renoir amd: radeonsirenoirllvm17"},
      {{"AMD Radeon RX 6600 (radeonsi, navi23, LLVM 17.0.6)", "AMD"}, "rx6600 amd:"},
      {{"FD643", "freedreno"}, "adreno643 adreno6xx: fd643 freedreno"},
      {{"Intel(R) Graphics", "Intel(R) Corporation"}, "intelgraphics intel: gpu"},
  };
  for (auto [facts, expected] : cases) {
    facts.is_gpu = true;
    const Identity identity = identify(facts);
    std::string text = names(identity) + ":";
    for (const std::string& name : identity.former_names) text += " " + name;
    EXPECT_EQ(text, expected);
  }
}

TEST(Identity, KindsGoByFamilyAndLocalMemory) {
  for (const auto& [ip, kind] : {std::pair("g76", "nolocal"),
                                 {"adreno740", "nolocal"},
                                 {"intel", "intel"},
                                 {"sm75", ""},
                                 {"sm80", "sm80plus"},
                                 {"sm120", "sm80plus"},
                                 {"gfx1030", ""},
                                 {"cpu256", ""}}) {
    EXPECT_EQ(kind_of(identity_of(ip)), kind) << ip;
  }
  EXPECT_EQ(identify({"X1", "Acme", "", true, 0, 1, true, 32768}).kind, "");
  EXPECT_EQ(identify({"X1", "Acme", "", true, 0, 1, true, 4096}).kind, "nolocal");
  EXPECT_EQ(identify({"X1", "Acme", "", true, 0, 1, false, 32768}).kind, "nolocal");
  EXPECT_EQ(identify({"Xeon", "Intel", "", false, 0, 8, false}).kind, "");
}

TEST(Identity, CpusGoByVectorWidth) {
  const std::pair<std::uint32_t, const char*> cases[] = {
      {16, "cpu512 cpu"}, {8, "cpu256 cpu"}, {4, "cpu128 cpu"}, {1, "cpu128 cpu"}};
  for (const auto& [width, expected] : cases) {
    const Identity identity = identify({"Intel(R) Xeon(R)", "GenuineIntel", "", false, 0, width});
    EXPECT_EQ(names(identity), expected);
    EXPECT_FALSE(identity.is_gpu);
  }
}

TEST(Identity, FromANameAlone) {
  EXPECT_EQ(names(identity_of("G76")), "g76 bifrost");
  EXPECT_EQ(names(identity_of("h200")), "h200 sm90");
  EXPECT_EQ(names(identity_of("t4")), "t4 t4");
  EXPECT_EQ(names(identity_of("valhall")), "valhall valhall");
  EXPECT_FALSE(identity_of("cpu").is_gpu);
}

}  // namespace
}  // namespace mlgo::selection
