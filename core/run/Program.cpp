#include "core/run/Program.h"

#include "core/base/Text.h"
#include "core/kernel/BuildOptions.h"
#include "core/kernel/KernelTool.h"

namespace leash {
namespace {

std::string withSourceLine(const Remark& error)
{
    const auto text = tryReadFile(error.where.file).value_or("");
    const auto lines = split(text, '\n');
    if (error.where.line == 0 || error.where.line > lines.size())
        return error.text;
    return fmt::format("{0}:{1}: error: {2}\n{1:5} | {3}", error.where.file, error.where.line, error.text,
                       trimmed(lines[error.where.line - 1]).substr(0, 200));
}

std::string firstErrorIn(std::string_view log)
{
    const auto lines = split(log, '\n');
    const auto error =
        std::ranges::find_if(lines, [](std::string_view line) { return line.find("error") != std::string_view::npos; });
    return std::string(trimmed(error == lines.end() ? lines.front() : *error));
}

} // namespace

Program::Program(const JobFile& job, const Device& device, const FailedTwins& failedTwins, Reporter& reporter)
    : m_compiler(device, [&reporter](const std::string& options) { reporter.beginBuild(options); })
    , m_failedTwins(failedTwins)
    , m_reporter(reporter)
    , m_request{.path = job.source.lexically_normal(),
                .source = readTextFile(job.source),
                .options = job.options,
                .addressBits = device.info.addressBits,
                .hasDoubles = device.info.hasDoubles,
                .rewrite = true,
                .unrolls = device.info.type == DeviceType::Gpu}
{
    for (const auto& step : job.steps) {
        if (step.kernel)
            m_request.kernels.push_back(step.kernel->value);
    }
    askAboutSource();
    if (!m_reply.errors.empty())
        fallBackOnDriver();
}

void Program::askAboutSource()
{
    // An answer can open a branch that asks about more names.
    for (m_reply = askKernelTool(m_request); !m_reply.macroQuestions.empty(); m_reply = askKernelTool(m_request)) {
        try {
            m_request.macros.merge(
                m_compiler.macros(m_reply.macroQuestions, BuildOptions(m_request.options).compilerFlags));
            m_reporter.forgetBuild();
        } catch (const Error& error) {
            m_reporter.forgetBuild();
            m_reply = {.errors = {{.text = firstErrorIn(error.what())}}, .hasLoops = m_reply.hasLoops};
            return;
        }
    }
}

void Program::fallBackOnDriver()
{
    m_reply.signatures = signaturesOf(original(), m_compiler.device().handle);
    const auto& error = m_reply.errors.front();
    const auto unknownLoop =
        m_reply.hasLoops ? std::optional(SourceLine{m_request.path, std::max(error.where.line, 1U)}) : std::nullopt;
    for (const auto& kernel : m_reply.signatures) {
        m_reply.analyses[kernel.name] = {
            .unboundedLoop = unknownLoop,
            .longLoop = unknownLoop,
            .obstacle = Remark{error.where, "only the driver's compiler accepts this source: " + error.text}};
    }
}

std::optional<cl::Kernel> Program::kernel(const std::string& name, Protection protection)
{
    m_reporter.setKernel(name, protection);
    if (protection == Protection::Whole)
        return cl::Kernel(original(), name.c_str());
    if (const auto failed = m_failedTwins.find({name, protection}); failed != m_failedTwins.end()) {
        m_lastComplaint = failed->second;
        return std::nullopt;
    }

    const auto [twin, isNew] = m_twins.try_emplace({name, protection});
    if (isNew) {
        const auto& analysis = analysisOf(name);
        const auto source =
            protection == Protection::Range ? analysis.rangeTwin.value() : analysis.resumableTwin.value().source;
        // Warnings about code that the user did not write must not become errors.
        auto flags = BuildOptions(m_request.options).compilerFlags;
        std::erase(flags, "-Werror");
        const auto built = noted(protection == Protection::Resumable ? m_compiler.buildLean(source, flags)
                                                                     : m_compiler.build(source, flags));
        twin->second = built.program;
        m_lastComplaint = built.program ? "" : firstErrorIn(built.log);
    }
    const auto& program = twin->second;
    return program ? std::optional(cl::Kernel(*program, name.c_str())) : std::nullopt;
}

const cl::Program& Program::original()
{
    if (m_original)
        return *m_original;

    // PoCL cannot take an include folder with a space in its name, so the folder is made the current one.
    fs::current_path(fs::path(m_request.path).parent_path());
    auto options = m_request.options;
    options.insert(options.end(), {"-I", "."});
    if (!m_reply.errors.empty())
        options.emplace_back("-cl-kernel-arg-info");
    const auto built = noted(m_compiler.build(
        fmt::format("#line 1 {}\n{}", dump(fs::path(m_request.path).filename()), m_request.source), options));
    if (built.program)
        return m_original.emplace(*built.program);

    // Clang's messages are better than most drivers', where it has any that point at a line.
    std::vector<std::string> messages;
    for (const auto& error : m_reply.errors) {
        if (error.where.line == 0)
            continue;
        m_reporter.report().findings.push_back({"compile-error", true, error});
        messages.push_back(withSourceLine(error));
    }
    if (messages.empty()) {
        m_reporter.report().findings.push_back({"compile-error", true, {{m_request.path}, firstErrorIn(built.log)}});
        messages.push_back(built.log);
    }
    throw Error(ExitStatus::BuildFailed, "{} does not compile:\n{}", fs::path(m_request.path).filename().string(),
                fmt::join(messages, "\n"));
}

Compiler::Build Program::noted(Compiler::Build built)
{
    m_reporter.endBuild(built.program ? BuildReport::Outcome::Ok : BuildReport::Outcome::Error, built.took);
    return built;
}

} // namespace leash
