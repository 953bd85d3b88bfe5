#include "core/jobs/results/ResultKeeper.h"

#include <numeric>
#include <set>

namespace leash {
namespace {

/// As many as the queue lists, so that a sweep keeps all of its own.
constexpr std::size_t mostKeptJobs = 200;
constexpr std::uint64_t pieceBytes = 16 << 20;

/// What the disk is left with, at least.
constexpr std::uint64_t spareBytes = 256 << 20;

/// The parameter that is given this memory in the step, if any is.
const Parameter* parameterFor(const StepPlan& step, std::size_t memory)
{
    for (std::size_t index = 0; index < step.arguments.size(); ++index) {
        if (const auto* argument = std::get_if<MemoryArgument>(&step.arguments[index]);
            argument && argument->index == memory)
            return &step.kernel.parameters.at(index);
    }
    return nullptr;
}

/// Rows, columns and channels of a buffer that has one place for each work-item of a two-dimensional launch. That may
/// have been rounded up to whole groups, and then the kernel is told the true width.
Shape shapeByLaunch(const Plan& plan, std::size_t memory)
{
    const auto count = plan.memories[memory].count;
    for (const auto& step : plan.steps) {
        const auto& [dimensions, global, local, offset] = step.geometry;
        if (dimensions != 2 || !parameterFor(step, memory))
            continue;
        const auto fills = [&step](std::uint64_t extent, std::size_t d) {
            return extent <= step.geometry.global[d] && extent + step.geometry.local[d] > step.geometry.global[d];
        };
        std::vector<std::uint64_t> widths;
        for (const auto& [parameter, value] : step.scalars) {
            if (value >= 1 && value <= static_cast<double>(global[0]))
                widths.push_back(static_cast<std::uint64_t>(value));
        }
        widths.push_back(global[0]);
        for (const std::uint64_t channels : {1, 3, 4}) {
            for (const auto columns : widths) {
                const auto rows = count / (columns * channels);
                if (rows * columns * channels == count && rows > 1 && fills(columns, 0) && fills(rows, 1))
                    return {rows, columns, channels};
            }
        }
    }
    return {};
}

KeptBuffer describe(const Plan& plan, std::size_t index)
{
    const auto& memory = plan.memories[index];
    KeptBuffer buffer{memory.name, memory.type, memory.count};
    auto shape = memory.shape.size() > 1 ? memory.shape : shapeByLaunch(plan, index);
    if (shape.size() == 3 && shape.back() <= 4 && !memory.image) {
        // Channels that lie side by side make one pixel.
        const auto channels = shape.back();
        shape.pop_back();
        if (channels > 1 && memory.type.components.size() == 1) {
            const auto scalar = memory.type.components[0].scalar;
            buffer.type = DataType::of(scalar, channels);
            buffer.type.size = channels * sizeOf(scalar);
            buffer.count /= channels;
        }
    }
    if (!shape.empty())
        buffer.width = shape.back();
    buffer.summaries.resize(buffer.type.components.size());
    buffer.moments.resize(buffer.type.components.size());
    return buffer;
}

void dropOldResults(const fs::path& folder)
{
    std::set<std::pair<fs::file_time_type, fs::path>, std::greater<>> newestFirst;
    // Another job may be doing the same.
    std::error_code gone;
    for (const auto& entry : fs::directory_iterator(folder))
        newestFirst.emplace(entry.last_write_time(gone), entry.path());
    std::size_t jobs = 0;
    std::uint64_t bytes = 0;
    for (const auto& [time, path] : newestFirst) {
        const auto size = fs::file_size(path, gone);
        bytes += gone ? 0 : size;
        ++jobs;
        if (jobs >= mostKeptJobs || (jobs > 1 && bytes > mostKeptBytes))
            fs::remove(path, gone);
    }
}

} // namespace

bool mayBeWritten(const Plan& plan, std::size_t memory)
{
    return std::ranges::any_of(plan.steps, [&](const StepPlan& step) {
        const auto* parameter = parameterFor(step, memory);
        return (parameter && !parameter->readOnly)
            || (step.swap && (step.swap->first == memory || step.swap->second == memory));
    });
}

void keepResults(JobId job, const Plan& plan, const ResultSource& source)
{
    const auto path = keptResults::pathOf(job);
    fs::create_directories(path.parent_path());
    dropOldResults(path.parent_path());
    const auto available = fs::space(path.parent_path()).available;
    const auto room = std::min(mostKeptBytes, available - std::min(available, spareBytes));

    std::vector<std::size_t> order(plan.memories.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](std::size_t memory) { return mayBeWritten(plan, memory); });

    StagedFile file(path);
    std::uint64_t written = 0;
    std::vector<KeptBuffer> buffers;
    for (const auto index : order) {
        const auto& memory = plan.memories[index];
        auto& buffer = buffers.emplace_back(describe(plan, index));
        if (source.verifications.contains(index))
            buffer.verification = source.verifications.at(index);
        if (written + memory.bytes() <= room)
            buffer.offset = std::exchange(written, written + memory.bytes());

        const auto perPixel = memory.count / buffer.count;
        const auto step = memory.image ? memory.count : (pieceBytes / buffer.type.size + 1) * perPixel;
        for (std::uint64_t first = 0; first < memory.count; first += step) {
            const auto piece = source.read(index, first, std::min(step, memory.count - first));
            for (std::size_t component = 0; component < buffer.summaries.size(); ++component) {
                buffer.summaries[component].add(NumberSummary::of(piece.bytes(), buffer.type, component));
                buffer.moments[component].add(Moments::of(piece.bytes(), buffer.type, component));
            }
            if (buffer.offset)
                file.write(piece.bytes());
        }
    }
    file.write(keptResults::encodeIndex(buffers, written));
    file.commit();
}

} // namespace leash
