#include "core/programs/opencl/Arguments.h"

#include "core/kernel/model/Number.h"

#include <algorithm>
#include <cstring>

namespace leash::layer {
namespace {

bool isMemory(const Parameter& parameter)
{
    return parameter.kind == ParameterKind::Buffer || parameter.kind == ParameterKind::Image
        || (parameter.kind == ParameterKind::Unsupported && parameter.type.name.starts_with("image"));
}

void check(cl_int error, const char* call)
{
    if (error != CL_SUCCESS)
        throw cl::Error(error, call);
}

} // namespace

template <class T>
T Arguments::Value::as() const
{
    T value{};
    std::memcpy(static_cast<void*>(&value), bytes.data(),
                std::min(sizeof(T), bytes.size())); // NOLINT(bugprone-sizeof-expression)
    return value;
}

Arguments::Value& Arguments::at(cl_uint position)
{
    if (position >= m_values.size())
        m_values.resize(position + 1);
    return m_values[position];
}

void Arguments::set(cl_uint position, std::size_t size, const void* value)
{
    auto& argument = at(position);
    argument.kind = value ? Value::Kind::Bytes : Value::Kind::Null;
    argument.size = size;
    argument.bytes.assign(value ? static_cast<const char*>(value) : "", value ? size : 0);
}

void Arguments::setSvmPointer(cl_uint position, const void* pointer)
{
    set(position, sizeof pointer, static_cast<const void*>(&pointer));
    at(position).kind = Value::Kind::SvmPointer;
}

void Arguments::setExecInfo(cl_kernel_exec_info name, std::size_t size, const void* value)
{
    m_execInfo[name].assign(value ? static_cast<const char*>(value) : "", value ? size : 0);
}

bool Arguments::areSet(std::size_t count) const
{
    return m_values.size() >= count && std::ranges::count(m_values, Value::Kind::Unset, &Value::kind) == 0;
}

bool Arguments::suit(const Signature& kernel) const
{
    return std::ranges::equal(m_values, kernel.parameters, [](const Value& value, const Parameter& parameter) {
        return value.kind != Value::Kind::Unset
            && (parameter.kind != ParameterKind::Unsupported || isMemory(parameter));
    });
}

void Arguments::describeScalars(Launch& launch) const
{
    for (std::size_t position = 0; position < std::min(m_values.size(), launch.kernel.parameters.size()); ++position) {
        const auto& parameter = launch.kernel.parameters[position];
        const auto& value = m_values[position];
        if (parameter.kind != ParameterKind::Value || parameter.type.components.size() != 1
            || value.bytes.size() != parameter.type.size)
            continue;
        launch.scalars[position] =
            static_cast<double>(loadNumber(parameter.type.components[0].scalar, value.bytes.data()));
    }
}

void Arguments::describeLocals(Launch& launch) const
{
    for (std::size_t position = 0; position < m_values.size(); ++position) {
        if (launch.kernel.parameters.at(position).kind == ParameterKind::Local)
            launch.localBytes[position] = m_values[position].size;
    }
}

void Arguments::describeBuffers(Launch& launch) const
{
    for (std::size_t position = 0; position < m_values.size(); ++position) {
        const auto& value = m_values[position];
        if (launch.kernel.parameters.at(position).kind != ParameterKind::Buffer || value.kind != Value::Kind::Bytes
            || !value.as<cl_mem>())
            continue;
        const std::uint64_t firstUse = std::ranges::find(m_values, value.bytes, &Value::bytes) - m_values.begin();
        launch.buffers[position] = {firstUse, cl::Memory(value.as<cl_mem>(), true).getInfo<CL_MEM_SIZE>()};
    }
}

void Arguments::retain(const Signature& kernel)
{
    for (std::size_t position = 0; position < m_values.size(); ++position) {
        const auto& parameter = kernel.parameters.at(position);
        const auto& value = m_values[position];
        if (value.kind != Value::Kind::Bytes)
            continue;
        if (isMemory(parameter))
            m_memories.emplace_back(value.as<cl_mem>(), true);
        else if (parameter.kind == ParameterKind::Sampler)
            m_samplers.emplace_back(value.as<cl_sampler>(), true);
    }
}

void Arguments::applyTo(const cl::Kernel& kernel) const
{
    for (cl_uint position = 0; position < m_values.size(); ++position) {
        const auto& value = m_values[position];
        check(value.kind == Value::Kind::SvmPointer
                  ? clSetKernelArgSVMPointer(kernel(), position, value.as<const void*>())
                  : clSetKernelArg(kernel(), position, value.size,
                                   value.kind == Value::Kind::Null ? nullptr : value.bytes.data()),
              "clSetKernelArg");
    }
    for (const auto& [name, value] : m_execInfo)
        check(clSetKernelExecInfo(kernel(), name, value.size(), value.data()), "clSetKernelExecInfo");
}

} // namespace leash::layer
