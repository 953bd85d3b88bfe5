#include "core/jobs/check/DeepCheck.h"

#include "core/base/Folders.h"
#include "core/base/Process.h"
#include "core/base/Text.h"
#include "core/jobs/check/OclgrindLog.h"
#include "core/jobs/check/Simulation.h"
#include "core/kernel/findings/AllowComments.h"

#include <set>

namespace leash {
namespace {

/// To find races, Oclgrind keeps about 50 bytes for each byte of a buffer.
constexpr std::uint64_t bytesForRaces = 12 << 20;
constexpr std::uint64_t bytesForBounds = Simulation::memoryLimit / 4;
constexpr unsigned mostMessages = 20'000;

class DeepCheck {
public:
    DeepCheck(const JobSource& source, const Plan& plan, CheckResult& result)
        : m_source(source)
        , m_plan(plan)
        , m_result(result)
    {
    }

    void run(const Simulation& simulation, bool findsRaces, Duration limit)
    {
        const auto& device = simulation.device;
        Command command{.program = "oclgrind"};
        const auto set = [&](const char* option, std::uint64_t number) {
            command.arguments.insert(command.arguments.end(), {option, std::to_string(number)});
        };
        set("--num-threads", 1);
        set("--max-errors", mostMessages);
        set("--max-wgsize", device.largestGroup);
        set("--local-mem-size", device.localBytes);
        set("--global-mem-size", Simulation::memoryLimit / 2);
        set("--constant-mem-size", Simulation::memoryLimit / 2);
        if (findsRaces)
            command.arguments.emplace_back("--data-races");
        command.arguments.insert(command.arguments.end(), {folders::helper("gpuleash-checker"), "simulate"});

        const auto outcome = capture(command, pack(simulation), limit);
        const OclgrindLog log(outcome.errors);
        for (const auto& complaint : log.complaints)
            fold(simulation, complaint);

        const auto& stopped = m_plan.steps.at(log.lastStep).kernel.name;
        const auto* later = log.lastStep + 1 < m_plan.steps.size() ? ", and the steps after it" : "";
        if (!outcome.ending)
            note(fmt::format("the end of {}{}: Oclgrind was stopped after {}", stopped, later, formatDuration(limit)));
        else if (!outcome.ending->succeeded())
            note(fmt::format("{}{}: Oclgrind failed ({}){}", stopped, later, outcome.ending->describe(),
                             log.complaints.empty() ? "" : ": " + log.complaints.back().heading));
        else if (const auto fatal = std::ranges::find_if(log.complaints, isFatal); fatal != log.complaints.end())
            note(fmt::format("the end of {}: it uses something that Oclgrind lacks",
                             m_plan.steps.at(fatal->step).kernel.name));
        if (log.isCutShort)
            note(fmt::format("what came after Oclgrind's first {} messages", formatCount(mostMessages)));
    }

    void note(const std::string& gap)
    {
        if (std::ranges::count(m_result.notCovered, gap) == 0)
            m_result.notCovered.push_back(gap);
    }

private:
    static bool isFatal(const OclgrindMessage& complaint)
    {
        return complaint.heading.starts_with("OCLGRIND FATAL ERROR");
    }

    std::string nameOf(const Simulation& simulation, const OclgrindMessage& complaint, std::size_t party) const
    {
        const auto& geometry = m_plan.steps.at(complaint.step).geometry;
        const auto [local, group] =
            party < complaint.parties.size() ? complaint.parties[party] : OclgrindMessage::Party{};
        const auto corner = simulation.groupsOf(geometry).at(group);
        std::vector<std::uint64_t> ids;
        for (unsigned d = 0; d < geometry.dimensions; ++d)
            ids.push_back(geometry.offset.at(d) + corner.at(d) * geometry.local.at(d) + local.at(d));
        return ids.size() == 1 ? std::to_string(ids[0]) : fmt::format("({})", fmt::join(ids, ", "));
    }

    std::optional<Finding> findingOf(const Simulation& simulation, const OclgrindMessage& complaint) const
    {
        const auto& heading = complaint.heading;
        const auto words = splitWords(heading);
        const auto item = [&](std::size_t party) { return nameOf(simulation, complaint, party); };
        const auto memory = std::ranges::find(words, "memory");
        const auto space = memory == words.end() || memory == words.begin() ? "" : *std::prev(memory);
        const auto& where = complaint.lines.front();

        if (heading.starts_with("Invalid read") || heading.starts_with("Invalid write")) {
            if (simulation.bufferBytes && space != "local" && space != "private")
                return std::nullopt;
            return Finding{"out-of-bounds",
                           true,
                           {where,
                            fmt::format("work-item {} {}s outside its {} memory; test the index before it is used",
                                        item(0), words[1], space)}};
        }
        if (heading.find("data race") != std::string::npos) {
            // Oclgrind does not know that a lock puts accesses in order.
            const auto& text = m_source.request.source;
            const bool mayLock = text.find("xchg") != std::string::npos || text.find("exchange") != std::string::npos;
            return Finding{"race",
                           !mayLock,
                           {where,
                            fmt::format("work-item {} here and work-item {} at line {} {} the same {} memory, in no "
                                        "fixed order; use an atomic operation, a barrier or a second buffer",
                                        item(0), item(1), complaint.lines.back().line,
                                        heading.starts_with("Write") ? "both write" : "read and write", space)}};
        }
        if (heading.starts_with("Work-group divergence")) {
            return Finding{"divergent-barrier",
                           true,
                           {where,
                            fmt::format("only part of the group of work-item {} gets here; let the whole group "
                                        "reach it, and put only the work under the condition",
                                        item(0))}};
        }
        return std::nullopt;
    }

    void fold(const Simulation& simulation, const OclgrindMessage& complaint)
    {
        auto finding = complaint.lines.empty() ? std::nullopt : findingOf(simulation, complaint);
        if (!finding)
            return;
        finding->isError &= complaint.step == 0 && !simulation.bufferBytes;

        // Messages that share a line have one cause, and a barrier that goes wrong is the cause of what follows it.
        auto& findings = m_result.findings;
        auto& lines = m_linesSeen[finding->id];
        for (const auto& known : findings) {
            if (known.id == finding->id)
                lines.insert(known.remark.where.text());
        }
        const auto isSeen = [&](const SourceLine& line) { return lines.contains(line.text()); };
        const bool isKnown = std::ranges::any_of(complaint.lines, isSeen)
            || (finding->id != "out-of-bounds" && std::ranges::count(findings, "divergent-barrier", &Finding::id) > 0);
        for (const auto& line : complaint.lines)
            lines.insert(line.text());

        std::vector<Finding> alike;
        for (const auto& line : isKnown ? std::vector<SourceLine>{} : complaint.lines)
            alike.push_back({finding->id, true, {line}});
        dropSilenced(alike, m_source.request);
        if (alike.size() == complaint.lines.size())
            findings.push_back(*finding);
    }

    const JobSource& m_source;
    const Plan& m_plan;
    CheckResult& m_result;
    std::map<std::string, std::set<std::string>> m_linesSeen; // by the finding's id
};

} // namespace

void checkDeeply(const CheckOrder& order, const JobSource& source, const Plan& plan, const DeviceInfo& device,
                 CheckResult& result)
{
    DeepCheck check(source, plan, result);
    if (std::ranges::count(result.findings, "recursion", &Finding::id) > 0) {
        check.note("a run under Oclgrind, which cannot follow recursion");
        return;
    }
    std::uint64_t bytes = 0;
    for (const auto& memory : plan.memories)
        bytes += memory.bytes();

    const Simulation whole{order, device, source.request.macros};
    auto cut = whole;
    cut.bufferBytes = bytesForRaces / std::max<std::size_t>(plan.memories.size(), 1);
    const auto deadline = Clock::now() + CheckOrder::deepLimit;
    if (bytes <= bytesForBounds)
        check.run(whole, bytes <= bytesForRaces, CheckOrder::deepLimit / (bytes <= bytesForRaces ? 1 : 2));
    else
        check.note(
            fmt::format("the bounds of the buffers, which at {} are too large for Oclgrind", formatBytes(bytes)));
    if (bytes > bytesForRaces) {
        check.run(cut, true, std::chrono::round<std::chrono::seconds>(deadline - Clock::now()));
        check.note(
            fmt::format("races in the last group, and beyond the first {} of a buffer", formatBytes(*cut.bufferBytes)));
    }

    for (const auto& step : plan.steps) {
        const auto groups = step.geometry.groupCount();
        if (const auto run = (bytes <= bytesForBounds ? whole : cut).groupsOf(step.geometry).size(); run < groups)
            check.note(fmt::format("{} of the {} groups of {}", formatCount(groups - run), formatCount(groups),
                                   step.kernel.name));
        if (step.repeat > 1)
            check.note(fmt::format("the launches of {} after its first", step.kernel.name));
    }
    if (plan.steps.size() > 1)
        check.note("the real input of later steps, which saw only what those groups had left");
}

} // namespace leash
