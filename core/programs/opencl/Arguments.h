#pragma once

#include "core/cutting/driver/OpenCl.h"
#include "core/kernel/model/Launch.h"

namespace leash::layer {

/// What the program has set on a kernel. A copy freezes it for a launch that runs later.
class Arguments {
public:
    void set(cl_uint position, std::size_t size, const void* value);
    void setSvmPointer(cl_uint position, const void* pointer);
    void setExecInfo(cl_kernel_exec_info name, std::size_t size, const void* value);

    bool areSet(std::size_t count) const;

    /// Whether they are all there, and of kinds that can be given to a twin.
    bool suit(const Signature& kernel) const;
    bool hasExecInfo() const { return !m_execInfo.empty(); }

    /// These fill in the launch's maps.
    void describeScalars(Launch& launch) const;
    void describeLocals(Launch& launch) const;
    void describeBuffers(Launch& launch) const;

    /// Keeps the buffers, images and samplers among them alive for as long as this copy lasts.
    void retain(const Signature& kernel);

    void applyTo(const cl::Kernel& kernel) const;

private:
    struct Value {
        enum class Kind { Unset, Bytes, Null, SvmPointer };

        Kind kind = Kind::Unset;
        std::size_t size = 0;
        std::string bytes;

        template <class T>
        T as() const;
    };

    Value& at(cl_uint position);

    std::vector<Value> m_values;
    std::map<cl_kernel_exec_info, std::string> m_execInfo;
    std::vector<cl::Memory> m_memories;
    std::vector<cl::Sampler> m_samplers;
};

} // namespace leash::layer
