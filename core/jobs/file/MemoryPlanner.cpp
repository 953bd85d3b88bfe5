#include "core/jobs/file/MemoryPlanner.h"

#include "core/base/Text.h"
#include "core/jobs/file/DataFile.h"
#include "core/jobs/file/Png.h"
#include "core/kernel/model/FoundFault.h"

#include <cmath>
#include <unistd.h>

namespace leash {
namespace {

constexpr std::size_t mostDimensions = 8;

/// An image without a size has that of the picture that it is read from.
std::optional<Amounts> sizeOfImage(const TableEntry& table, const fs::path& folder)
try {
    if (table.size || !table.file)
        return table.size;
    refuseOtherPictures(table.file->value);
    if (!hasPngEnding(table.file->value))
        return std::nullopt;
    const auto shape = shapeOfPng(folder / table.file->value);
    const auto& place = table.file->place;
    return Amounts{{{static_cast<Number>(shape[1]), place}, {static_cast<Number>(shape[0]), place}}, place};
} catch (const Error& error) {
    throw table.file->error("{}", error.what());
}

} // namespace

std::size_t choiceOf(const Name& name, std::initializer_list<std::string_view> choices)
{
    const auto* found = std::ranges::find(choices, name.value);
    if (found == choices.end())
        throw name.error("'{}' is not known; use one of {}", name.value, fmt::join(choices, ", "));
    return found - choices.begin();
}

MemoryPlanner::MemoryPlanner(const JobFile& job, const DeviceInfo& device, fs::path outFolder, Evaluator& evaluator)
    : m_job(job)
    , m_device(device)
    , m_outFolder(std::move(outFolder))
    , m_evaluator(evaluator)
{
}

MemoryPlan MemoryPlanner::plan(const Entry& entry, const Parameter& parameter, const SourceLine& kernel)
{
    m_kernel = kernel;
    const auto* table = std::get_if<TableEntry>(&entry.value);
    if (!table) {
        throw entry.error("the kernel takes {} here; write a table such as {{ {} }}",
                          parameter.kind == ParameterKind::Image ? "an image" : "a buffer",
                          parameter.kind == ParameterKind::Image ? "size = [64, 64]" : "count = 1000");
    }
    MemoryPlan memory{.name = entry.name, .type = parameter.type};
    planSize(entry, *table, parameter, memory);
    planContents(entry, *table, memory);
    if (memory.count == 0)
        throw entry.error("the buffer has no size; add count = N");

    m_totalBytes += memory.bytes();
    checkFits(entry, memory.bytes());
    memory.expectation = expectationOf(entry, *table, memory);
    if (table->save)
        memory.save = savePathOf(*table->save, memory);
    return memory;
}

void MemoryPlanner::planSize(const Entry& entry, const TableEntry& table, const Parameter& parameter,
                             MemoryPlan& memory)
{
    if (parameter.kind != ParameterKind::Image) {
        if (table.size || table.format || table.filter || table.address)
            throw entry.error("size, format, filter and address are for images and samplers; a buffer has a count");
        if (table.count)
            memory.count = m_evaluator.whole(*table.count);
        checkFits(entry, static_cast<Number>(memory.count) * memory.type.size);
        if (table.shape)
            planShape(entry, *table.shape, memory);
        return;
    }

    ImageShape image{.dimensions = static_cast<unsigned>(parameter.type.name.at(5) - '0')}; // "image2d_t"
    const auto size = sizeOfImage(table, m_job.path.parent_path());
    if (!size || size->value.size() != image.dimensions || table.count || table.shape)
        throw entry.error("an {} takes no count or shape, but a size with {} numbers, as in size = [64, 64]",
                          parameter.type.name, image.dimensions);
    if (table.format)
        image.format = static_cast<ImageShape::Format>(choiceOf(*table.format, {"float", "int", "uint", "unorm8"}));
    constexpr std::array channels{Scalar::Float, Scalar::Int, Scalar::UInt, Scalar::UChar};
    memory.type = DataType::of(channels.at(static_cast<std::size_t>(image.format)), 4);

    Number bytes = memory.type.size;
    for (unsigned d = 0; d < image.dimensions; ++d)
        bytes *= image.size.at(d) = m_evaluator.whole(size->value[d]);
    checkFits(entry, bytes);
    memory.count = volumeOf(image.size);
    memory.shape.assign(image.size.rend() - image.dimensions, image.size.rend());
    memory.image = image;
}

void MemoryPlanner::planShape(const Entry& entry, const Amounts& shape, MemoryPlan& memory)
{
    if (shape.value.empty() || shape.value.size() > mostDimensions)
        throw shape.error("give 1 to {} extents, as in shape = [rows, columns]", mostDimensions);
    for (const auto& extent : shape.value)
        memory.shape.push_back(m_evaluator.whole(extent));
    const auto count = productOf(memory.shape);
    checkFits(entry, count * memory.type.size);
    if (memory.count != 0 && memory.count != count)
        throw shape.error("this makes {} elements, but count is {}; make the two agree, or remove count",
                          formatNumber(count), memory.count);
    memory.count = static_cast<std::uint64_t>(count);
}

void MemoryPlanner::planContents(const Entry& entry, const TableEntry& table, MemoryPlan& memory)
{
    const auto components = memory.type.components.size();
    const auto generate = [&](const auto& numberAt) {
        memory.contents = [type = memory.type, components, numberAt](std::uint64_t first, std::uint64_t count) {
            Array array(type, count);
            for (std::uint64_t index = 0, end = array.numberCount(); index < end; ++index)
                array.set(index, numberAt(first * components + index));
            return array;
        };
    };

    if (table.file) {
        const auto array = std::make_shared<ShapedArray>(read(entry, *table.file, memory));
        if (memory.count == 0)
            memory.caveat = caveatOf(table.file->value, memory.type, array->count());
        memory.count = array->count();
        if (memory.shape.empty())
            memory.shape = array->shape;
        memory.contents = [array](std::uint64_t first, std::uint64_t count) {
            const auto size = array->type().size;
            return Array(array->type(), array->bytes().substr(first * size, count * size));
        };
    } else if (table.values) {
        const auto& values = table.values->value;
        if (memory.count == 0)
            memory.count = (values.size() + components - 1) / components;
        if (values.size() != memory.count * components) {
            throw table.values->error("there are {} numbers, but {} elements of {} need {}; make the two agree",
                                      values.size(), memory.count, memory.type.name, memory.count * components);
        }
        std::vector<Number> numbers;
        numbers.reserve(values.size());
        for (const auto& value : values)
            numbers.push_back(m_evaluator.numberOf(memory.type.components[numbers.size() % components].scalar, value));
        generate([numbers](std::uint64_t index) { return numbers[index]; });
    } else if (table.fill) {
        Number number = 0;
        for (const auto& component : memory.type.components)
            number = m_evaluator.numberOf(component.scalar, *table.fill);
        generate([number](std::uint64_t) { return number; });
        memory.isUniform = true;
    } else if (table.init && table.init->value == "iota") {
        generate([](std::uint64_t index) { return static_cast<Number>(index); });
    } else if (table.init) {
        memory.contents = [type = memory.type, seed = table.seed ? m_evaluator.whole(*table.seed, 0) : 0](
                              std::uint64_t first, std::uint64_t count) {
            Array array(type, count);
            array.randomise(seed, first);
            return array;
        };
    }
}

std::optional<Expectation> MemoryPlanner::expectationOf(const Entry& entry, const TableEntry& table,
                                                        const MemoryPlan& memory)
{
    Expectation expectation;
    if (table.tolerance) {
        expectation.tolerance = m_evaluator.number(*table.tolerance);
        if (!(expectation.tolerance >= 0))
            throw table.tolerance->error("this must be zero or more");
        if (std::holds_alternative<std::monostate>(table.expect))
            throw table.tolerance->error("a tolerance goes with expect; add that, or remove this");
    }

    if (const auto* every = std::get_if<Amount>(&table.expect)) {
        expectation.wanted = m_evaluator.number(*every);
    } else if (const auto* first = std::get_if<Amounts>(&table.expect)) {
        if (const auto room = memory.count * memory.type.components.size();
            first->value.empty() || first->value.size() > room)
            throw first->error("there are {} numbers here; give from 1 to the buffer's {}", first->value.size(), room);
        auto& numbers = expectation.wanted.emplace<std::vector<Number>>();
        for (const auto& amount : first->value)
            numbers.push_back(m_evaluator.number(amount));
    } else if (const auto* name = std::get_if<Name>(&table.expect)) {
        // Text is a file if there is one or it ends like one, and an expression otherwise.
        const auto ending = fs::path(name->value).extension().string();
        std::error_code ignored;
        if (fs::exists(m_job.path.parent_path() / name->value, ignored)
            || (ending.size() > 1 && std::isalpha(ending[1])))
            expectation.wanted.emplace<Array>(read(entry, *name, memory));
        else
            expectation.wanted = m_evaluator.number({name->value, name->place});
    } else {
        return std::nullopt;
    }
    return expectation;
}

fs::path MemoryPlanner::savePathOf(const Name& save, const MemoryPlan& memory)
{
    auto path = (m_outFolder / save.value).lexically_normal();
    try {
        if (!memory.image)
            checkSuitsPng(path, memory.type);
        checkCanSave(path, memory.type, memory.shape);
    } catch (const Error& error) {
        throw save.error("{}", error.what());
    }
    std::error_code error;
    if (!path.has_filename() || fs::is_directory(path, error))
        throw save.error("{} is a folder; name a file", path.string());
    if (!m_savePaths.insert(path).second)
        throw save.error("another buffer is saved to {} too; give each its own file", path.string());
    // The folders are made only when the job saves, since the window plans it while a name is being typed.
    auto existing = fs::absolute(path).parent_path();
    while (!fs::exists(fs::symlink_status(existing, error)) && existing.has_relative_path())
        existing = existing.parent_path();
    if (!fs::is_directory(existing, error) || access(existing.c_str(), W_OK | X_OK) != 0)
        throw save.error("cannot write to the folder {}; choose another with --out", path.parent_path().string());
    return path;
}

ShapedArray MemoryPlanner::read(const Entry& entry, const Name& file, const MemoryPlan& memory) const
{
    // A shape that only came with the input does not bind the result, which may well be its transpose.
    const auto shape = memory.image || std::get<TableEntry>(entry.value).shape ? memory.shape : Shape{};
    const auto path = m_job.path.parent_path() / file.value;
    try {
        if (!memory.image)
            checkSuitsPng(path, memory.type);
        checkFits(entry, bufferBytesFor(path, memory.type).value_or(0));
        return readDataFile(path, memory.type, memory.count > 0 ? std::optional(memory.count) : std::nullopt, shape);
    } catch (const FoundFault&) {
        throw;
    } catch (const Error& error) {
        throw file.error("{}", error.what());
    }
}

void MemoryPlanner::checkFits(const Entry& entry, Number bytes) const
{
    const auto shown = [](Number amount) {
        return amount < 0x1p64L ? formatBytes(static_cast<std::uint64_t>(amount)) : "over 16 EiB";
    };
    const auto tooLarge = [&](const std::string& why) {
        return FoundFault({"launch-size", true, {m_kernel, fmt::format("{}: {}", entry.place, why)}});
    };
    if (bytes > m_device.largestBuffer)
        throw tooLarge(fmt::format("this needs {}, and a buffer on {} can have {}; make it smaller", shown(bytes),
                                   m_device.name, shown(m_device.largestBuffer)));
    if (m_totalBytes > m_device.memoryBytes)
        throw tooLarge(fmt::format("with this the buffers need {}, and {} has {}; make them smaller",
                                   shown(m_totalBytes), m_device.name, shown(m_device.memoryBytes)));
}

} // namespace leash
