#include "core/jobs/runner/DeviceBuffers.h"

#include "core/jobs/file/DataFile.h"
#include "core/jobs/results/OutputDigests.h"

namespace leash {
namespace {

/// Filling is a kernel on most devices, so it is kept as short as any other.
constexpr std::uint64_t largestFill = 64 << 20;

cl::Memory createImage(const cl::Context& context, const ImageShape& shape, Array contents)
{
    constexpr std::array<cl_channel_type, 4> channels{CL_FLOAT, CL_SIGNED_INT32, CL_UNSIGNED_INT32, CL_UNORM_INT8};
    const cl::ImageFormat format(CL_RGBA, channels.at(static_cast<std::size_t>(shape.format)));
    const auto [width, height, depth] = shape.size;
    if (shape.dimensions == 1)
        return cl::Image1D(context, CL_MEM_COPY_HOST_PTR, format, width, contents.data());
    if (shape.dimensions == 2)
        return cl::Image2D(context, CL_MEM_COPY_HOST_PTR, format, width, height, 0, contents.data());
    return cl::Image3D(context, CL_MEM_COPY_HOST_PTR, format, width, height, depth, 0, 0, contents.data());
}

} // namespace

DeviceBuffers::DeviceBuffers(const Plan& plan, const Device& device)
    : m_plan(plan)
    , m_device(device)
{
    for (const auto& memory : plan.memories)
        m_objects.push_back(create(memory));
    device.queue.finish();
}

cl::Memory DeviceBuffers::create(const MemoryPlan& memory) const
{
    if (memory.image)
        return createImage(m_device.context, *memory.image,
                           memory.contents ? memory.contents(0, memory.count) : Array(memory.type, memory.count));

    cl::Buffer buffer(m_device.context, CL_MEM_READ_WRITE, memory.bytes());
    if (memory.contents) {
        m_device.queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, memory.bytes(), memory.contents(0, memory.count).data());
        return buffer;
    }
    for (std::uint64_t at = 0; at < memory.bytes(); at += largestFill) {
        m_device.queue.enqueueFillBuffer(buffer, cl_uchar{0}, at, std::min(largestFill, memory.bytes() - at));
        m_device.queue.flush();
    }
    return buffer;
}

void DeviceBuffers::setArguments(cl::Kernel& kernel, const StepPlan& step)
{
    for (cl_uint index = 0; index < step.arguments.size(); ++index) {
        const auto& argument = step.arguments[index];
        if (const auto* value = std::get_if<ValueArgument>(&argument)) {
            kernel.setArg(index, value->bytes.size(), value->bytes.data());
        } else if (const auto* memory = std::get_if<MemoryArgument>(&argument)) {
            kernel.setArg(index, m_objects.at(memory->index));
        } else if (const auto* local = std::get_if<LocalArgument>(&argument)) {
            kernel.setArg(index, cl::Local(local->bytes));
        } else if (const auto* sampler = std::get_if<SamplerArgument>(&argument)) {
            const auto made =
                m_samplers.try_emplace(sampler, m_device.context, sampler->normalized,
                                       CL_ADDRESS_NONE + static_cast<cl_addressing_mode>(sampler->address),
                                       sampler->linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
            kernel.setArg(index, made.first->second);
        }
    }
}

Array DeviceBuffers::read(std::size_t index, std::uint64_t first, std::uint64_t count) const
{
    const auto& memory = m_plan.memories[index];
    Array array(memory.type, count);
    if (const auto& image = memory.image) {
        const cl::array<cl::size_type, 3> region{image->size[0], image->size[1], image->size[2]};
        m_device.queue.enqueueReadImage(cl::Image2D(m_objects[index](), true), CL_TRUE, {}, region, 0, 0, array.data());
    } else {
        m_device.queue.enqueueReadBuffer(cl::Buffer(m_objects[index](), true), CL_TRUE, first * memory.type.size,
                                         array.bytes().size(), array.data());
    }
    return array;
}

void DeviceBuffers::collect(Report& report, std::optional<JobId> keepAs) const
{
    ResultSource source{std::bind_front(&DeviceBuffers::read, this)};
    std::vector<std::pair<fs::path, StagedFile>> files;
    std::vector<std::string> mismatches;
    for (std::size_t index = 0; index < m_objects.size(); ++index) {
        const auto& memory = m_plan.memories[index];
        if (!memory.save && !memory.expectation)
            continue;
        const auto result = read(index, 0, memory.count);
        if (memory.save) {
            fs::create_directories(memory.save->parent_path());
            writeDataFile(files.emplace_back(*memory.save, StagedFile(*memory.save)).second, *memory.save, result,
                          memory.shape);
        }
        if (!memory.expectation)
            continue;
        const auto& verification = source.verifications[index] = memory.expectation->verify(result);
        if (verification.wrong > 0)
            mismatches.push_back(memory.expectation->describe(verification, memory.name, memory.type));
        else
            report.checked.push_back(memory.name);
    }

    report.outputs = digestsOfOutputs(m_plan, source);

    for (auto& [path, file] : files) {
        file.commit();
        report.saved.push_back(path);
    }
    try {
        if (keepAs)
            keepResults(*keepAs, m_plan, source);
    } catch (const std::runtime_error& error) {
        // The job has done all that its file asks for.
        report.notes.push_back(fmt::format("the results were not kept for the window: {}", error.what()));
    }
    if (!mismatches.empty())
        throw Error(ExitStatus::Rejected, "{}", fmt::join(mismatches, "\n"));
}

} // namespace leash
