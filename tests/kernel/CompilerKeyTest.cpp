#include "core/kernel/model/CompilerKey.h"
#include "tests/support/JobTest.h"

#include <set>

namespace leash::test {
namespace {

TEST(CompilerKey, ChangesWithWhateverCanChangeABuild)
{
    const DeviceInfo card{.name = "Radeon", .platform = "rusticl", .driverVersion = "25.0", .extensions = "cl_khr_icd"};
    const auto usual = compilerKey(card, "macros");
    std::set<std::string> keys{usual, compilerKey(card, "twins")};
    for (const auto field :
         {&DeviceInfo::name, &DeviceInfo::platform, &DeviceInfo::driverVersion, &DeviceInfo::extensions}) {
        auto other = card;
        other.*field += " cl_khr_fp64";
        EXPECT_TRUE(keys.insert(compilerKey(other, "macros")).second);
    }
    const auto keyWith = [&](const char* variable) {
        setenv(variable, "fp64", 1);
        auto key = compilerKey(card, "macros");
        unsetenv(variable);
        return key;
    };
    for (const auto* variable : {"RUSTICL_FEATURES", "POCL_EXTRA_BUILD_FLAGS", "HSA_OVERRIDE_GFX_VERSION"})
        EXPECT_TRUE(keys.insert(keyWith(variable)).second) << variable;
    EXPECT_EQ(keyWith("TERM_SESSION_ID"), usual);
}

TEST_F(JobTest, WhatTheCompilerSaidUnderOtherVariablesIsNotBelieved)
{
    const auto file = makeJob("#ifdef WIDE\n#define STEP 2\n#else\n#define STEP 1\n#endif\n"
                              "kernel void k(global int* v) { while (v[0] < 3) v[0] += STEP; }",
                              "global = 1\n[args]\nv = { count = 1, expect = 3 }");
    EXPECT_EQ(job(file).status, 0);
    const Words wide{"POCL_EXTRA_BUILD_FLAGS=-DWIDE", program(), "job", file, "--set", "v.expect=4"};
    const auto result = capture({"env", wide}, "", 10min);
    EXPECT_TRUE(result.ending.value().succeeded()) << result.errors;
}

} // namespace
} // namespace leash::test
