// Other people's programs and libraries, as Debian has them.

#include "tests/support/RunTest.h"

namespace leash::test {
namespace {

using ApplicationsTest = RunTest;

const fs::path piglit = "/usr/lib/x86_64-linux-gnu/piglit";

TEST_F(ApplicationsTest, PiglitPassesAsItDoesNatively)
{
    const auto tester = piglit / "bin/cl-program-tester";
    const auto execute = piglit / "tests/cl/program/execute";
    for (const auto& test :
         {Words{piglit / "bin/cl-api-enqueue-copy-buffer"}, Words{piglit / "bin/cl-api-link-program"},
          Words{piglit / "bin/cl-custom-run-simple-kernel"}, Words{tester, execute / "get-group-id.cl"},
          Words{tester, execute / "local-memory.cl"}, Words{tester, execute / "for-loop.cl"}})
        expectSame(test);
}

TEST_F(ApplicationsTest, PyopenclReducesScansAndSorts)
{
    // Its cache has binaries from a run without us. The last run takes those that the first under `run` has added.
    const Words python{"/usr/bin/python3", fs::path(GPULEASH_SOURCE) / "tests/programs/clients/pyopencl_client.py"};
    const auto finest = expectSame(python);
    expectFullyProtected(finest);
}

TEST_F(ApplicationsTest, OpenCvFiltersAPicture)
{
    // The native run fills OpenCV's cache of binaries, as a user's would have.
    const Words opencv{"/usr/bin/env", "OPENCV_OPENCL_DEVICE=:CPU:0", besideUs("gpuleash-opencv-client")};
    const auto finest = expectSame(opencv);
    std::vector<std::string> kernels;
    for (const auto& kernel : finest.report.at("kernels")) {
        kernels.push_back(kernel.at("name"));
        EXPECT_NE(kernel.at("protection"), "whole") << kernel;
    }
    EXPECT_THAT(kernels, testing::IsSupersetOf({"calculate_histogram", "pyrDown", "integral_sum_cols"}));
}

TEST_F(ApplicationsTest, ClpeakTimesItsLaunches)
{
    const auto outcome = run({}, {"clpeak", "--kernel-latency"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(outcome.output, testing::ContainsRegex("Kernel launch latency : [0-9]+\\.[0-9]+ us"));
    expectFullyProtected(outcome);
}

} // namespace
} // namespace leash::test
