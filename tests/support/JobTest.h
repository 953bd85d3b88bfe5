#pragma once

#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

namespace leash::test {

using testing::HasSubstr;
using Words = Sandbox::Words;

/// Tests that use `gpuleash` as a person would, on PoCL.
class JobTest : public testing::Test, protected Sandbox {
protected:
    /// Writes k.cl and k.toml, and returns the latter's name.
    std::string makeJob(std::string_view kernel, std::string_view toml) const
    {
        write("k.cl", kernel);
        write("k.toml", "source = \"k.cl\"\n" + std::string(toml));
        return "k.toml";
    }

    /// Its loop is at line 3.
    std::string makeEndlessJob() const
    {
        write(
            "endless.cl",
            "kernel void endless(global uint *v) {\n uint h = 1;\n while (h != v[0]) h = h * 5 + 2 | 1;\n v[1] = h; }");
        return write("endless.toml", "source = 'endless.cl'\nglobal = 1\n[args]\nv = { count = 2, save = 'v.csv' }");
    }

    /// Later releases have faults that some tests allow for, and another name for their device.
    bool isPocl3() const { return gpuleash({"devices"}).output.find("pthread-") != std::string::npos; }

    /// Runs a job uncut and at its finest, and expects the same bytes in every file that it saves.
    Outcome expectExact(const std::string& file, const Words& options = {}) const
    {
        const auto uncut = options + Words{"--protection", "whole", "--force", "--out", "plain"};
        auto plain = job(file, uncut);
        // PoCL 7 optimises some kernels wrongly as they are, which the job's own `expect` shows.
        if (plain.status == 1 && !isPocl3()) {
            setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", 1);
            plain = job(file, uncut);
            unsetenv("POCL_EXTRA_BUILD_FLAGS");
        }
        auto cut = job(file, options + Words{"--slice", "min", "--out", "cut"});
        EXPECT_EQ(plain.status, 0) << plain.errors;
        EXPECT_EQ(cut.status, 0) << cut.errors;
        EXPECT_FALSE(cut.report.at("saved").empty());
        for (const fs::path saved : cut.report.at("saved"))
            EXPECT_TRUE(readFile(saved) == readFile("plain" / saved.filename())) << saved;
        return cut;
    }
};

inline const fs::path casesFolder = fs::path(GPULEASH_SOURCE) / "tests/cases";

} // namespace leash::test
