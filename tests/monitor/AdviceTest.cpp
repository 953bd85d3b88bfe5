#include "core/monitor/doctor/Advice.h"
#include "core/monitor/doctor/BugReport.h"

#include <gmock/gmock.h>

namespace leash::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr auto bookworm = "PRETTY_NAME=\"Debian 12\"\nVERSION_ID=\"12\"\nID=debian\n";

std::string amdAdvice(const char* osRelease, DriverNeed need = {})
{
    need.kernelDriver = "amdgpu";
    need.distribution = Distribution::from(osRelease);
    return adviceFor(need);
}

TEST(Advice, FollowsTheDistribution)
{
    EXPECT_THAT(amdAdvice(bookworm), AllOf(HasSubstr("only through Clover"), HasSubstr("release 13")));
    EXPECT_THAT(amdAdvice("ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"22.04\"\n"), HasSubstr("release 24.04"));
    for (const auto* recent :
         {"ID=debian\nVERSION_ID=13\n", "ID=debian\n", "ID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=22\n"})
        EXPECT_THAT(amdAdvice(recent), HasSubstr("for Rusticl, install mesa-opencl-icd")) << recent;
    EXPECT_THAT(amdAdvice("ID=manjaro\nID_LIKE=arch\n"), HasSubstr("install opencl-mesa"));
    EXPECT_THAT(amdAdvice(""), HasSubstr("Mesa's OpenCL driver"));
    EXPECT_EQ(adviceFor({"nvidia", Distribution::from("ID=arch")}), "install opencl-nvidia");
}

TEST(Advice, FollowsTheCardAndMesa)
{
    EXPECT_THAT(amdAdvice("ID=fedora\nVERSION_ID=42", {.rocmTarget = 110001}),
                HasSubstr("for ROCm, install rocm-opencl"));
    EXPECT_THAT(amdAdvice(bookworm, {.rocmTarget = 80003}), Not(HasSubstr("ROCm")));
    EXPECT_THAT(amdAdvice("ID=other", {.mesa = {{22, 3}}}), HasSubstr("Mesa 22.3 is too old"));
    EXPECT_THAT(amdAdvice("ID=arch", {.mesa = {{25, 0}}, .hasRusticl = true}),
                HasSubstr("RUSTICL_ENABLE includes radeonsi"));
}

TEST(DefaultDevice, IsNeverClovers)
{
    const DeviceInfo clover{0, "Radeon RX 580", "Clover", "", DeviceType::Gpu};
    const DeviceInfo cpu{1, "Ryzen", "Portable Computing Language", "", DeviceType::Cpu};
    const DeviceInfo rusticl{2, "Radeon RX 580", "rusticl", "", DeviceType::Gpu};
    EXPECT_EQ(chooseDevice({clover, cpu, rusticl}, std::nullopt).index, 2);
    EXPECT_EQ(chooseDevice({clover, cpu, rusticl}, "radeon").index, 2);
    EXPECT_EQ(chooseDevice({clover, cpu, rusticl}, "0").index, 0);
    EXPECT_EQ(chooseDevice({clover, cpu}, std::nullopt).index, 1);
    EXPECT_ANY_THROW(chooseDevice({clover}, std::nullopt));
}

TEST(BugReport, KeepsOnlyTheSystemsPaths)
{
    const Json report{{"texts",
                       {"/home/ada b/lib/libOpenCL.so ignores layers", "/usr/lib/libOpenCL.so.1",
                        "cannot open \"/mnt/ada/k.cl\"", "1/2"}},
                      {"count", 3}};
    EXPECT_EQ(
        withoutPersonalData(report),
        (Json{{"texts", {"…/libOpenCL.so ignores layers", "/usr/lib/libOpenCL.so.1", "cannot open \"…/k.cl\"", "1/2"}},
              {"count", 3}}));
}

} // namespace
} // namespace leash::test
