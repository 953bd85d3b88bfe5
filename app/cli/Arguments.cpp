#include "app/cli/Arguments.h"

#include <unistd.h>

namespace leash::cli {
namespace {

void readOption(std::string_view option, const std::optional<std::string>& text,
                const std::function<void(const std::string&)>& read)
{
    try {
        if (text)
            read(*text);
    } catch (const Error& error) {
        throw badInput("{}: {}", option, error.what());
    }
}

} // namespace

void LeashOptions::addTo(CLI::App& command, const std::string& timeoutHelp)
{
    command.add_option("--name", name, "What the job is called in lists and in the history")->type_name("NAME");
    command.add_option("--cap", cap, "A limit for this job alone, on top of the device cap")->type_name("CAP");
    command.add_option("--slice", slice, "How long a dispatch should last: 2ms, 500us, or min to test cutting")
        ->type_name("TIME");
    command.add_option("--timeout", timeout, timeoutHelp)->type_name("TIME");
    command.add_flag("--exact", cut.exact, "Step down rather than risk a different rounding");
    command
        .add_option_function<std::string>(
            "--protection", [this](const std::string& level) { Json(level).get_to(cut.mostProtection); },
            "Use at most this level")
        ->check(CLI::IsMember({"resumable", "range", "whole"}))
        ->type_name("LEVEL");
    command.add_option("--report", report, "Write the report as JSON, however the job ends")->type_name("FILE");
    command.add_option("--build-timeout", buildTimeout, "For each attempt at a build; 30s by default")
        ->type_name("TIME");
}

void LeashOptions::applyTo(JobRequest& request) const
{
    request.cut = cut;
    readOption("--name", name, [&](const std::string& text) { request.setName(text); });
    readOption("--slice", slice, [&](const std::string& text) { request.cut.setSlice(text); });
    readOption("--cap", cap, [&](const std::string& text) { request.cap = Cap::parse(text); });
    readOption("--timeout", timeout, [&](const std::string& text) { request.timeout = parseDuration(text); });
    readOption("--build-timeout", buildTimeout,
               [&](const std::string& text) { request.buildTimeout = parseDuration(text); });
    if (report && !reportsToStandardOutput())
        request.reportFile = fs::current_path() / *report;
}

void LeashOptions::checkCanReport() const
{
    if (!report || reportsToStandardOutput())
        return;
    const auto path = fs::current_path() / *report;
    if (fs::is_directory(path) || (!fs::is_other(path) && access(path.parent_path().c_str(), W_OK) != 0))
        throw badInput("--report: cannot write {}; name a file in a folder that exists", path.string());
}

void LeashOptions::writeReport(const Report& outcome) const
{
    const auto text = dump(outcome, 2) + '\n';
    if (reportsToStandardOutput())
        fmt::print("{}", text);
    else if (report)
        replaceFile(*report, text);
}

} // namespace leash::cli
