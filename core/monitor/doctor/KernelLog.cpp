#include "core/base/Error.h"
#include "core/base/Process.h"
#include "core/monitor/doctor/Diagnosis.h"
#include "core/monitor/sensors/Nvml.h"

#include <algorithm>

namespace leash {
namespace {

constexpr std::size_t linesShown = 5;

bool tellsOfHang(std::string_view line)
{
    constexpr std::array signs{" timeout, signaled seq=",
                               " timeout, but soft recovered",
                               "GPU reset begin!",
                               "VRAM is lost due to GPU reset",
                               "Queue preemption failed",
                               "MES might be in unrecoverable state",
                               "GPU HANG: ecode",
                               "Resetting chip for",
                               "context reset due to GPU hang",
                               "Timedout job: seqno=",
                               "Engine reset: engine_class=",
                               "device wedged"};
    // "NVRM: Xid (PCI:0000:cb:00): 109, pid=7, name=x"
    if (const auto xid = line.find("NVRM: Xid ("); xid != std::string_view::npos) {
        const auto rest = line.substr(std::min(line.find("): ", xid), line.size() - 3) + 3);
        return meaningOfXid(parseNumber<std::uint64_t>(rest.substr(0, rest.find(','))).value_or(0)).has_value();
    }
    return std::ranges::any_of(signs, [&](const char* sign) { return line.find(sign) != std::string_view::npos; });
}

} // namespace

Diagnoses examineKernelLog()
try {
    // Unlike --dmesg, this reaches back over earlier boots, and a hang often ends in one.
    const auto log = capture({.program = "journalctl",
                              .arguments = {"--quiet", "--no-pager", "--no-hostname", "--output=short-iso",
                                            "--since=-30days", "--lines=100000", "_TRANSPORT=kernel"}},
                             "", 20s)
                         .output;
    if (trimmed(log).empty())
        return {{Diagnosis::Note, "the journal has no kernel messages that you may read",
                 "join the group systemd-journal, or look in `sudo dmesg`"}};

    auto lines = split(log, '\n');
    std::erase_if(lines, std::not_fn(tellsOfHang));
    if (lines.empty())
        return {{Diagnosis::Ok, "no GPU hang or reset in the last 30 days"}};
    Diagnoses found{{Diagnosis::Warning,
                     formatCount(lines.size(), "message", "messages") + " of a GPU hang or reset in the last 30 days",
                     "if an OpenCL program caused them, run it under `gpuleash run`"}};
    for (auto i = lines.size() - std::min(lines.size(), linesShown); i < lines.size(); ++i)
        found.push_back({.verdict = Diagnosis::Note, .text = std::string(lines[i]), .isPrivate = true});
    return found;
} catch (const Error& error) {
    return {{Diagnosis::Note, error.what(), "look in `sudo dmesg`"}};
}

} // namespace leash
