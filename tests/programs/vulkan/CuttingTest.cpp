#include "core/programs/vulkan/Shader.h"
#include "core/programs/vulkan/SubmitCutter.h"

#include <gmock/gmock.h>

#include <random>

namespace leash::layer::vulkan {
namespace {

#include "stir_flat.h"
#include "stir_loops.h"
#include "stir_waits.h"

constexpr Duration slice = 2ms;

/// Submits on a device that takes as long as their groups do, and what became of them.
class SubmitCutting : public testing::Test {
protected:
    std::shared_ptr<Kernel> kernelOf(Duration eachGroup)
    {
        auto kernel = std::make_shared<Kernel>(Kernel::Traits{.groupSize = 256});
        groupTimes[kernel.get()] = eachGroup;
        return kernel;
    }

    void addBuffer(const std::vector<std::pair<std::shared_ptr<Kernel>, std::uint64_t>>& dispatches,
                   bool isWhole = false)
    {
        auto recording = std::make_shared<Recording>();
        for (const auto& [kernel, groups] : dispatches) {
            const Kernel::Shape shape{static_cast<std::uint8_t>(std::bit_width(groups))};
            recording->steps.push_back({.kernel = kernel, .price = kernel->priceOf(shape), .groups = {groups, 1, 1}});
        }
        if (isWhole)
            recording->keepWhole("a test's say-so");
        buffers.push_back(recording);
    }

    /// Expects every group to be sent once and in order. Returns the length of each piece.
    std::vector<Duration> submit()
    {
        std::vector<Duration> lengths;
        std::size_t buffer = 0;
        std::size_t step = 0;
        std::uint64_t group = 0;
        const std::optional<std::string> mayBeCut;
        for (SubmitCutter cutter(buffers, mayBeCut, device, options); !cutter.isDone();) {
            const auto piece = cutter.next(slice);
            EXPECT_EQ(piece.firstBuffer, buffer);
            EXPECT_TRUE(piece.wholeBuffers > 0 ? step == 0 && group == 0 : !buffers[buffer]->whyWhole);
            auto& took = lengths.emplace_back(5us);
            for (const auto& load : piece.loads) {
                for (; step == buffers.at(buffer)->steps.size(); step = 0)
                    ++buffer;
                const auto& recorded = buffers[buffer]->steps[step];
                EXPECT_EQ(load.kernel, recorded.kernel);
                EXPECT_EQ(piece.groups ? piece.groups->first : 0, group);
                took += groupTimes.at(load.kernel.get()) * load.groups;
                group = (group + load.groups) % recorded.groupCount();
                step += group == 0 ? 1 : 0;
            }
            if (piece.wholeBuffers == 0) {
                EXPECT_EQ(piece.lastStep, group == 0 ? step - 1 : step);
                EXPECT_EQ(piece.endsBuffer, step == buffers[buffer]->steps.size());
            }
            if (piece.endsBuffer) {
                buffer = piece.firstBuffer + std::max<std::size_t>(piece.wholeBuffers, 1);
                step = 0;
            }
            piece.learn(took);
        }
        EXPECT_EQ(buffer, buffers.size());
        return lengths;
    }

    DeviceInfo device{.type = DeviceType::Gpu, .computeUnits = 60};
    CutOptions options;
    SubmitCutter::Recordings buffers;
    std::map<const Kernel*, Duration> groupTimes;
};

TEST_F(SubmitCutting, AnySubmitGoesInOrderAndInPiecesOfAboutASlice)
{
    for (unsigned seed = 1; seed <= 200; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const std::array kernels{kernelOf(10ns), kernelOf(300ns), kernelOf(5us)};
        buffers.clear();
        const bool hasWholeOnes = seed % 4 == 0;
        for (auto count = 1 + random() % 5; count > 0; --count) {
            std::vector<std::pair<std::shared_ptr<Kernel>, std::uint64_t>> dispatches(
                random() % 3 == 0 ? 0 : random() % 30);
            for (auto& dispatch : dispatches)
                dispatch = {kernels.at(random() % kernels.size()), 1 << random() % 14};
            addBuffer(dispatches, hasWholeOnes && random() % 2 == 0);
        }
        for (int time = 0; time < 3; ++time) {
            const auto longest = std::ranges::max(submit());
            EXPECT_TRUE(hasWholeOnes || longest <= 2 * slice) << longest.count();
        }
    }
}

TEST_F(SubmitCutting, ABriefSubmitIsLeftWholeOnceItHasBeenMeasured)
{
    addBuffer({{kernelOf(20ns), 10000}, {kernelOf(1us), 100}});
    addBuffer({{kernelOf(1us), 30}});
    submit();
    EXPECT_EQ(submit().size(), 1);
}

TEST_F(SubmitCutting, ADispatchThatTurnsCostlyAmongManyIsCutTheNextTime)
{
    const auto culprit = kernelOf(2ns);
    std::vector<std::pair<std::shared_ptr<Kernel>, std::uint64_t>> dispatches(50, {kernelOf(2ns), 5000});
    dispatches[20].first = culprit;
    addBuffer(dispatches);
    submit();
    ASSERT_EQ(submit().size(), 1);

    groupTimes[culprit.get()] = 10us;
    EXPECT_GT(submit().front(), 50ms);
    for (int time = 0; time < 3; ++time)
        submit();
    EXPECT_LE(std::ranges::max(submit()), 2 * slice);
    EXPECT_LT(submit().size(), 40);
}

TEST(Shader, SaysWhatBoundsItAndHowLargeItsGroupsAre)
{
    EXPECT_TRUE(Shader::read(flat)->mostOperations);
    const auto shader = Shader::read(loops).value();
    EXPECT_FALSE(shader.mostOperations);
    EXPECT_FALSE(shader.whyWhole);
    const std::uint32_t size = 96;
    const VkSpecializationMapEntry entry{0, 0, sizeof size};
    const VkSpecializationInfo specialization{1, &entry, sizeof size, &size};
    EXPECT_EQ(shader.groupSize(&specialization), size);
}

TEST(Shader, IsReadPastExtensionsThatAreNewerThanTheParser)
{
    const auto extended = [](std::span<const std::uint32_t> code) {
        std::vector words(code.begin(), code.end());
        constexpr std::uint32_t capability = 2 << 16 | 17;
        words.insert(words.begin() + 5, {capability, 60'000, 3 << 16 | 60'001, 60'002, 60'003});
        return Shader::read(words).value();
    };
    EXPECT_EQ(extended(loops).whyWhole, std::nullopt);
    EXPECT_THAT(extended(waits).whyWhole.value_or(""), testing::HasSubstr("wait for each other"));
}

TEST(Shader, ThatIsDamagedStaysWhole)
{
    EXPECT_FALSE(Shader::read({}));
    std::vector words(std::begin(loops), std::end(loops));
    words.push_back(9 << 16 | 71);
    EXPECT_TRUE(Shader::read(words)->whyWhole);
}

} // namespace
} // namespace leash::layer::vulkan
