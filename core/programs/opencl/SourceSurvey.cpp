#include "core/programs/opencl/SourceSurvey.h"

#include "core/base/Cache.h"
#include "core/cutting/driver/Compiler.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/CompilerKey.h"
#include "core/kernel/model/KernelTool.h"
#include "core/programs/guest/Isolation.h"
#include "core/programs/opencl/Session.h"
#include "core/programs/opencl/WrappedObjects.h"

namespace leash::layer {

SourceSurvey::SourceSurvey(std::shared_ptr<DeviceContext> deviceContext, cl_program original, ProgramOrigin origin)
    : m_original(original)
    , m_origin(std::move(origin))
    , m_source(std::make_shared<SurveyedSource>(std::move(deviceContext)))
{
    noteCompilerSurroundings();
    m_source->name = compilerKey(m_source->deviceContext->device().info, m_origin.identity());
    m_source->written = m_origin.units.size() == 1 ? m_origin.units.front().written : "";
}

void SourceSurvey::begin()
{
    // The parts of a linked program have to be preprocessed first, which may need the driver.
    if (!m_isDone && m_origin.units.size() == 1)
        session().background.post(shared_from_this(), [](SourceSurvey& survey) { survey.advance(false); });
}

std::shared_ptr<KernelTwins> SourceSurvey::twinsOf(const std::string& kernel)
{
    advance(true);
    if (m_error)
        throw unreadable(*m_error);
    if (!m_kernels.contains(kernel))
        throw unreadable({.text = "Clang does not find the kernel"});
    return m_kernels.at(kernel);
}

void SourceSurvey::advance(bool mayAskDriver)
{
    const std::scoped_lock lock(m_mutex);
    if (m_isDone)
        return;
    const auto key = "survey of " + m_source->name;
    auto& request = m_source->request;
    if (request.path.empty())
        request = m_origin.request(*m_source->deviceContext);
    if (const auto cached = cache::find(key)) {
        const auto conversation = Json::from_msgpack(*cached);
        conversation.at(0).get_to(request.macros);
        take(decodeReply(conversation.at(1).get<std::string>()));
    } else if (const auto reply = ask(mayAskDriver)) {
        // An error without a line is the tool's own, and may not recur.
        if (reply->errors.empty() || reply->errors.front().where.line > 0)
            cache::store(key, pack(Json::array({request.macros, encode(*reply)})));
        take(*reply);
    }
}

std::optional<ToolReply> SourceSurvey::ask(bool mayAskDriver)
{
    auto& request = m_source->request;
    const Compiler compiler(m_source->deviceContext->device());
    const auto flags = BuildOptions(request.options).compilerFlags;
    const auto isAnswered = [&](const std::string& name) { return request.macros.contains(name); };
    for (request.macros.merge(compiler.knownMacros(flags));;) {
        if (!std::ranges::all_of(m_macroQuestions, isAnswered)) {
            if (!mayAskDriver)
                return std::nullopt;
            request.macros.merge(compiler.macros(m_macroQuestions, flags));
            // Other programs may have been held up by the same questions.
            session().resumeSurveys();
        }
        auto surveying = request;
        surveying.surveys = true;
        ToolReply reply;
        withUnseenChildren([&] { reply = askKernelTool(surveying); });
        m_macroQuestions = reply.macroQuestions;
        if (m_macroQuestions.empty())
            return reply;
    }
}

void SourceSurvey::take(const ToolReply& reply)
{
    constexpr std::size_t fewKernels = 4;
    if (!reply.errors.empty())
        m_error = reply.errors.front();
    for (const auto& signature : reply.signatures) {
        const auto& twins = m_kernels[signature.name] =
            std::make_shared<KernelTwins>(m_source, m_original, signature, reply.analyses.at(signature.name));
        twins->foresee(reply.signatures.size() <= fewKernels);
    }
    m_isDone = true;
}

} // namespace leash::layer
