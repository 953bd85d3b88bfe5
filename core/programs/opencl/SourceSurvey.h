#pragma once

#include "core/programs/opencl/KernelTwins.h"

namespace leash::layer {

/// What the kernel tool makes of all the kernels of one program, as it is built for one device. It is worked out beside
/// the driver's own build, and cached by source, options, device, driver and our own build.
class SourceSurvey : public std::enable_shared_from_this<SourceSurvey> {
public:
    SourceSurvey(std::shared_ptr<DeviceContext> deviceContext, cl_program original, ProgramOrigin origin);

    /// Has as much done in the background as can be.
    void begin();

    /// Finishes the survey if need be. Throws, with the reason, if the source cannot be read.
    std::shared_ptr<KernelTwins> twinsOf(const std::string& kernel);

private:
    /// Only a thread of the program's may ask the driver's compiler about macros.
    void advance(bool mayAskDriver);
    std::optional<ToolReply> ask(bool mayAskDriver);
    void take(const ToolReply& reply);

    cl_program m_original;
    ProgramOrigin m_origin;

    std::mutex m_mutex;
    std::shared_ptr<SurveyedSource> m_source;
    std::vector<std::string> m_macroQuestions; // that have held it up
    std::atomic<bool> m_isDone = false;
    std::optional<Remark> m_error;
    std::map<std::string, std::shared_ptr<KernelTwins>> m_kernels;
};

} // namespace leash::layer
