#include "app/cli/RunOptions.h"

namespace leash::cli {

void RunOptions::addTo(CLI::App& command)
{
    LeashOptions::addTo(command, "Stop the program this long after it starts");
    command.add_option("--api", apis, "Leash only these, separated by commas; all by default")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("LIST")
        ->check(CLI::IsMember(Json(allApis()).get<std::vector<std::string>>()));
    command.add_flag("--graphics", holdsGraphics, "Also hold back Vulkan submits that draw");
    command.add_flag("--guard-builds", guardsBuilds, "Try each of the program's builds in a helper first");
    command.add_flag("--strict", cut.strict, "Never trust a kernel for having been brief");
    command.add_flag("--keep-driver-version", keepsDriverVersion,
                     "Do not mark the driver's version, which makes programs rebuild their cached kernels once");
    command.add_flag("--quiet", isQuiet, "Leave out the closing summary");
}

JobRequest RunOptions::requestFor(std::vector<std::string> program) const
{
    JobRequest request{.program = std::move(program),
                       .guardsBuilds = guardsBuilds,
                       .keepsDriverVersion = keepsDriverVersion,
                       .holdsGraphics = holdsGraphics};
    if (!apis.empty())
        request.apis = Json(apis).get<Apis>();
    applyTo(request);
    return request;
}

} // namespace leash::cli
