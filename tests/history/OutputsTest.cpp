#include "core/jobs/results/ValueHistogram.h"
#include "tests/support/JobTest.h"

#include <cmath>

namespace leash::test {
namespace {

using OutputsTest = JobTest;

Moments momentsOf(const std::vector<double>& numbers)
{
    return Moments::of({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)},
                       DataType::of(Scalar::Double), 0);
}

TEST(Moments, KeepEveryDigitBesideLargeNumbersAndAcrossPieces)
{
    auto cancelling = momentsOf({1e30, 0.1, NAN});
    cancelling.add(Json(momentsOf({-1e30, INFINITY})).get<Moments>());
    EXPECT_EQ(static_cast<double>(cancelling.sum()), 0.1);

    auto offset = momentsOf({1e15 + 2, 1e15 + 4, 1e15 + 4, 1e15 + 4});
    offset.add(momentsOf({}));
    offset.add(momentsOf({1e15 + 5, 1e15 + 5, 1e15 + 7, 1e15 + 9}));
    EXPECT_EQ(offset.mean(), 1e15 + 5);
    EXPECT_EQ(offset.deviation(), 2);
}

TEST_F(OutputsTest, AHistogramCountsEveryFiniteNumberOnce)
{
    const auto outcome = job(makeJob("kernel void k(global long *wide, global float *real) { real[1] = NAN; }",
                                     "global = 1\n[args]\nreal = { count = 1001, init = 'iota' }\n"
                                     "wide = { values = [-9223372036854775807, 0, 9223372036854775807] }"),
                             {"--keep-results"});
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    const auto buffers = keptResults::load(JobId{1}).value();
    const auto wide = ValueHistogram::of(buffers.at(0), {0}).counts;
    EXPECT_EQ(std::vector({wide.front(), wide.at(127), wide.back()}), std::vector<std::uint64_t>({1, 1, 1}));
    const auto real = ValueHistogram::of(buffers.at(1), {0}).counts;
    EXPECT_EQ(std::vector({real.front(), real.at(50), real.back()}), std::vector<std::uint64_t>({9, 10, 11}));
}

TEST_F(OutputsTest, AComparisonSaysWhetherTheyMatch)
{
    const auto file = makeJob("kernel void k(global float *v, global int *w, float by) { v[2] = by; w[0] = 1; }",
                              "global = 1\n[args]\nby = 1\nv = { count = 8 }\nw = { count = 1 }");
    job(file);
    job(file, {"--keep-results"});
    job(file, {"--keep-results", "--set", "by=1.5"});
    job(file, {"--local", "2"});
    const auto compare = [](const char* first, const char* second) {
        return gpuleash({"history", "compare", first, second}).output;
    };
    EXPECT_THAT(compare("1", "2"), HasSubstr("\noutputs match, bit for bit: v, w\n"));
    EXPECT_THAT(compare("1", "3"), HasSubstr("\noutputs differ: v; the same: w\n"));
    EXPECT_THAT(compare("2", "3"), HasSubstr("differ: v in 1 of 8 numbers, by at most 0.5;"));
    EXPECT_THAT(compare("3", "4"), HasSubstr("the outputs of job 4 are not known"));
}

TEST_F(OutputsTest, APipelineHasTheTimeOfEachKernel)
{
    const auto file =
        makeJob("kernel void one(global int *v) { *v += 1; }\nkernel void two(global int *v) { *v *= 2; }",
                "args.v = { count = 1 }\n"
                "step = [{ kernel = 'one', global = 1, repeat = 3 }, { kernel = 'two', global = 1 }]");
    EXPECT_THAT(
        job(file).output,
        testing::ContainsRegex("one: [^\n]*s on the GPU \\([0-9]+ %\\) in 3 launches\n +two: [^\n]* in 1 launch\n"));
    job(file);
    EXPECT_THAT(gpuleash({"history", "compare", "1", "2"}).output, testing::ContainsRegex("\n  one .*s.*\n  two .*s"));
}

} // namespace
} // namespace leash::test
