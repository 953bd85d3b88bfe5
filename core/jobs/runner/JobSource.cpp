#include "core/jobs/runner/JobSource.h"

#include "core/base/Text.h"
#include "core/kernel/findings/CudaSource.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/KernelTool.h"
#include "core/kernel/model/Nesting.h"

namespace leash {
namespace {

/// Drivers name the line as Clang does, "k.cl:7:12: ", before or after the word "error".
Remark located(const std::string& error, const fs::path& source)
{
    const auto fields = split(error, ':');
    for (std::size_t i = 1; i + 1 < fields.size(); ++i) {
        const auto line = parseNumber<unsigned>(fields[i]);
        if (!line)
            continue;
        auto rest = parseNumber<unsigned>(fields[i + 1]) ? i + 2 : i + 1;
        rest += rest < fields.size() && trimmed(fields[rest]) == "error";
        const auto named = (source.parent_path() / trimmed(fields[i - 1])).lexically_normal();
        std::error_code ignored;
        if (rest < fields.size() && fs::is_regular_file(named, ignored))
            return {{named, *line}, std::string(trimmed(error.substr(fields[rest].data() - error.data())))};
    }
    return {{source}, error};
}

} // namespace

JobSource::JobSource(const JobFile& job, const DeviceInfo& device)
    : request{.path = job.source.lexically_normal(),
              .source = readTextFile(job.source),
              .options = job.options,
              .addressBits = device.addressBits,
              .hasDoubles = device.hasDoubles,
              .target = twinTargetOf(device)}
{
    if (const auto line = findTooDeepNesting(request.source)) {
        throw Error(ExitStatus::BuildFailed,
                    "{}:{}: this is nested too deeply for a compiler, with over {} operators or elses, or {} "
                    "parentheses, in one statement; split it up",
                    name(), *line, formatCount(deepestNesting), deepestParentheses);
    }
    for (const auto& step : job.steps) {
        if (step.kernel)
            request.kernels.push_back(step.kernel->value);
    }
}

void JobSource::read(const MacroOracle& ask)
{
    // An answer can open a branch that asks about more names.
    for (reply = askKernelTool(request); !reply.macroQuestions.empty(); reply = askKernelTool(request)) {
        try {
            request.macros.merge(ask(reply.macroQuestions));
        } catch (const Error& error) {
            reply = {.errors = {{.text = firstErrorIn(error.what())}}, .hasLoops = reply.hasLoops};
            return;
        }
    }
}

Compiler::Build JobSource::build(const Compiler& compiler, BuildStep step) const
{
    if (step != BuildStep::AsWritten && reply.errors.empty()) {
        auto flat = request;
        flat.onlyPreprocess = true;
        const auto variant =
            variantOf(step, askKernelTool(flat).preprocessed, BuildOptions(request.options).compilerFlags);
        return compiler.build(variant.source, variant.options);
    }

    // PoCL cannot take an include folder with a space in its name, so the folder is made the current one.
    fs::current_path(fs::path(request.path).parent_path());
    auto variant = variantOf(step, request.source, request.options);
    variant.options.insert(variant.options.end(), {"-I", "."});
    if (!reply.errors.empty())
        variant.options.emplace_back("-cl-kernel-arg-info");
    return compiler.build(fmt::format("#line 1 {}\n{}", dump(name()), variant.source), variant.options);
}

std::vector<Finding> JobSource::compileErrors(std::string_view log) const
{
    if (const auto cuda = recogniseCuda(request.path, request.source, reply.errors))
        return {{"compile-error", true, *cuda}};

    // Clang's messages are better than most drivers', where it has any that point at a line.
    std::vector<Finding> findings;
    for (const auto& error : reply.errors) {
        if (error.where.line != 0)
            findings.push_back({"compile-error", true, error});
    }
    if (findings.empty())
        findings.push_back({"compile-error", true, located(firstErrorIn(log), request.path)});
    return findings;
}

} // namespace leash
