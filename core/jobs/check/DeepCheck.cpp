#include "core/jobs/check/DeepCheck.h"

#include "core/base/Folders.h"
#include "core/base/Process.h"
#include "core/base/Text.h"
#include "core/jobs/check/OclgrindFindings.h"
#include "core/kernel/findings/AllowComments.h"

#include <set>

namespace leash {
namespace {

/// To find races, Oclgrind keeps about 50 bytes for each byte of a buffer.
constexpr std::uint64_t bytesForRaces = 12 << 20;
constexpr std::uint64_t bytesForBounds = Simulation::memoryLimit / 4;
constexpr unsigned mostMessages = 20'000;
constexpr auto nothingRan = "only the quick checks were made, since --deep could check nothing";

class DeepCheck {
public:
    /// What Oclgrind looks for besides bad accesses and barriers. Its search for unset values has a run to itself,
    /// since that can crash on kernels which it otherwise runs.
    enum class Search { Bounds, Races, UnsetValues };

    DeepCheck(const JobSource& source, const Plan& plan, CheckResult& result)
        : m_source(source)
        , m_plan(plan)
        , m_result(result)
    {
    }

    void run(const Simulation& simulation, Search search, Duration limit)
    {
        const auto& device = simulation.device;
        Command command{.program = "oclgrind"};
        const auto set = [&](const char* option, std::uint64_t number) {
            command.arguments.insert(command.arguments.end(), {option, std::to_string(number)});
        };
        set("--num-threads", 1);
        set("--max-errors", mostMessages);
        set("--max-wgsize", std::max(device.largestGroup, device.largestGroupSides[0]));
        set("--local-mem-size", device.localBytes);
        set("--global-mem-size", Simulation::memoryLimit / 2);
        set("--constant-mem-size", Simulation::memoryLimit / 2);
        if (search != Search::Bounds)
            command.arguments.emplace_back(search == Search::Races ? "--data-races" : "--uninitialized");
        command.arguments.insert(command.arguments.end(), {folders::helper("gpuleash-checker"), "simulate"});

        const auto outcome = capture(command, pack(simulation), limit);
        const OclgrindLog log(outcome.errors);
        for (const auto& complaint : log.complaints)
            fold(simulation, complaint);
        const auto fatal = std::ranges::find_if(log.complaints, isFatal);
        m_hasRun |= log.hasLaunched && (!outcome.ending || outcome.ending->succeeded() || log.lastStep > 0)
            && (fatal == log.complaints.end() || fatal->step > 0);

        const auto stopped =
            (search == Search::UnsetValues ? "unset values in " : "") + m_plan.steps.at(log.lastStep).kernel.name;
        const auto* later = log.lastStep + 1 < m_plan.steps.size() ? ", and the steps after it" : "";
        if (!outcome.ending)
            note(fmt::format("{}{}: Oclgrind was stopped before the end, after {}", stopped, later,
                             formatDuration(limit)));
        else if (!outcome.ending->succeeded())
            note(fmt::format("{}{}: Oclgrind failed ({}){}", stopped, later, outcome.ending->describe(),
                             log.complaints.empty() ? "" : ": " + log.complaints.back().heading));
        else if (fatal != log.complaints.end())
            note(fmt::format("the end of {}: it uses something that Oclgrind lacks",
                             m_plan.steps.at(fatal->step).kernel.name));
        if (log.isCutShort)
            note(fmt::format("what came after Oclgrind's first {} messages", formatCount(mostMessages)));
    }

    /// Whether any kernel has run, to its end or for as long as it was allowed.
    bool hasRun() const { return m_hasRun; }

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

    void fold(const Simulation& simulation, const OclgrindMessage& complaint)
    {
        auto finding =
            findingOf(complaint, simulation, m_plan.steps.at(complaint.step).geometry, m_source.request.source);
        if (!finding)
            return;
        finding->isError &= complaint.step == 0 && !simulation.bufferBytes;

        // Messages that share a line have one cause, and a barrier that goes wrong is the cause of what follows it.
        // An unset value is reported wherever it goes, and what is read out of bounds or out of turn counts as one.
        auto& findings = m_result.findings;
        auto& lines = m_linesSeen[finding->id];
        for (const auto& known : findings) {
            if (known.id == finding->id)
                lines.insert(known.remark.where.text());
        }
        const auto isSeen = [&](const SourceLine& line) { return lines.contains(line.text()); };
        const auto has = [&](const char* id) { return std::ranges::count(findings, id, &Finding::id) > 0; };
        const bool isKnown = std::ranges::any_of(complaint.lines, isSeen)
            || (finding->id != "out-of-bounds" && has("divergent-barrier"))
            || (finding->id == "uninitialised" && (has("uninitialised") || has("out-of-bounds") || has("race")));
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
    bool m_hasRun = false;
};

} // namespace

void checkDeeply(const CheckOrder& order, const JobSource& source, const Plan& plan, const DeviceInfo& device,
                 CheckResult& result)
{
    DeepCheck check(source, plan, result);
    if (std::ranges::count(result.findings, "recursion", &Finding::id) > 0) {
        check.note("a run under Oclgrind, which cannot follow recursion");
        result.shortfall = result.shortfall.value_or(nothingRan);
        return;
    }
    std::uint64_t bytes = 0;
    for (const auto& memory : plan.memories)
        bytes += memory.bytes();

    const Simulation whole{order, device, source.request.macros};
    auto cut = whole;
    cut.bufferBytes = bytesForRaces / std::max<std::size_t>(plan.memories.size(), 1);
    const auto deadline = Clock::now() + CheckOrder::deepLimit;
    const auto timeLeft = [&] { return std::chrono::floor<std::chrono::seconds>(deadline - Clock::now()); };
    using enum DeepCheck::Search;
    if (bytes <= bytesForBounds)
        check.run(whole, bytes <= bytesForRaces ? Races : Bounds,
                  CheckOrder::deepLimit / (bytes <= bytesForRaces ? 1 : 2));
    else
        check.note(
            fmt::format("the bounds of the buffers, which at {} are too large for Oclgrind", formatBytes(bytes)));
    if (bytes > bytesForRaces) {
        check.run(cut, Races, timeLeft());
        check.note(
            fmt::format("races in the last group, and beyond the first {} of a buffer", formatBytes(*cut.bufferBytes)));
    }
    if (!check.hasRun()) {
        result.shortfall = result.shortfall.value_or(nothingRan);
        return;
    }
    // Beyond the end of a buffer that has been cut, everything would seem unset.
    if (bytes <= bytesForBounds && timeLeft() >= 1s)
        check.run(whole, UnsetValues, timeLeft());
    else
        check.note("unset values, for which there was too little time or memory");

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
