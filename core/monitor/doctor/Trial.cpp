#include "core/monitor/doctor/Trial.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/monitor/doctor/SelfTest.h"

#include <future>
#include <thread>
#include <unistd.h>

namespace leash {
namespace {

struct SmallExample {
    const char* name;
    const char* result;
    std::vector<std::string> settings;
};

const std::array<SmallExample, 5> smallExamples{{{"sine-chain", "v", {"n=512", "rounds=200"}},
                                                 {"mandelbrot", "iterations", {"side=32", "most=100", "frames=1"}},
                                                 {"matrix-product", "c", {"n=64", "products=1"}},
                                                 {"n-body", "moved", {"n=1024", "steps=1"}},
                                                 {"reduction", "parts", {"n=16384", "groups=4", "passes=1"}}}};

constexpr Duration trialPatience = 2min;
constexpr Duration cappedFor = 6s;
constexpr Duration framesFor = 5s;
constexpr Duration framePeriod = 17ms;

/// A card's own figure is a mean over as much as a second.
constexpr Duration settlingTime = 2s;
constexpr Duration endingTime = 500ms;

/// In points. That figure also counts whatever else uses the card.
constexpr double capTolerance = 5;
constexpr int mostSlicesInDispatch = 4;
constexpr double mostFrameDelay = 2;

std::optional<double> meanOver(const std::vector<std::pair<Instant, double>>& loads, Span span)
{
    double sum = 0;
    int count = 0;
    for (const auto& [time, load] : loads) {
        if (time >= span.start && time <= span.end) {
            sum += load;
            ++count;
        }
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

bool hasRun(const Json& report)
{
    const auto status = report.at("exit_status").get<ExitStatus>();
    return report.at("dispatches") > 0 && status != ExitStatus::RunFailed;
}

} // namespace

Trial::Trial(fs::path gpuleash, DeviceInfo device)
    : m_gpuleash(std::move(gpuleash))
    , m_device(std::move(device))
    , m_folder(folders::runtime() / fmt::format("trial-{}", getpid()))
    , m_environment(currentEnvironment())
    , m_figures{{"device", m_device.index}}
{
    fs::create_directory(m_folder);
    fs::permissions(m_folder, fs::perms::owner_all);
    for (const auto* name : {"XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"})
        m_environment[name] = m_folder / name;
}

Trial::~Trial()
{
    std::error_code ignored;
    fs::remove_all(m_folder, ignored);
}

Json Trial::runJob(const std::string& command, const Words& words, const std::function<void()>& meanwhile) const
{
    const auto file = m_folder / "report.json";
    fs::remove(file);
    fs::create_directory(m_environment.at("XDG_RUNTIME_DIR"), m_folder);
    Command job{m_gpuleash, {command, "--report", file}, m_environment};
    job.arguments.insert(job.arguments.end(), words.begin(), words.end());
    auto running = std::async(std::launch::async, capture, job, "", trialPatience);
    while (running.wait_for(100ms) != std::future_status::ready) {
        if (meanwhile)
            meanwhile();
    }
    const auto report = Json::parse(tryReadFile(file).value_or(""), nullptr, false);
    if (!report.is_object())
        throw Error(ExitStatus::RunFailed, "a job of the trial left no report: {}", trimmed(running.get().errors));
    Json kept;
    for (const auto* key :
         {"exit_status", "message", "share_percent", "dispatches", "dispatch_ms", "clock", "kernels", "builds"})
        kept[key] = report.at(key);
    return kept;
}

Diagnoses Trial::exactness()
{
    Diagnoses faults;
    for (const auto& example : smallExamples) {
        const auto runAs = [&](const char* option, const std::string& way) {
            Words words{example.name,   "--device", std::to_string(m_device.index),
                        option,         way,        "--force",
                        "--timeout",    "20s",      "--out",
                        m_folder / way, "--set",    fmt::format("{}.save={}.npy", example.result, example.name)};
            for (const auto& setting : example.settings)
                words.insert(words.end(), {"--set", setting});
            const auto report = runJob("job", words);
            return std::pair(report, tryReadFile(m_folder / way / (std::string(example.name) + ".npy")));
        };
        const auto [whole, expected] = runAs("--protection", "whole");
        const auto [cut, result] = runAs("--slice", "min");
        const bool isSame = expected && result == expected;
        m_figures["exactness"][example.name] = {{"same", isSame}, {"whole", whole}, {"cut", cut}};
        if (!expected || !result)
            faults.push_back({Diagnosis::Fault,
                              fmt::format("{} failed {}: {}", example.name, expected ? "when cut" : "uncut",
                                          dump((expected ? cut : whole).at("message")))});
        else if (!isSame)
            faults.push_back({Diagnosis::Fault, fmt::format("{} gives another result when it is cut", example.name)});
    }
    m_isCuttingSound = faults.empty();
    if (!m_isCuttingSound) {
        faults.push_back({Diagnosis::Note, "the longer tests are left out, since they rely on cutting"});
        return faults;
    }
    return {{Diagnosis::Ok, fmt::format("{} examples give the same bits cut and uncut", smallExamples.size())}};
}

Json Trial::runLongJob(const std::string& cap, Duration length, const std::function<void()>& meanwhile) const
{
    return runJob("job",
                  {"sine-chain", "--device", std::to_string(m_device.index), "--set", "rounds=2000000000", "--cap", cap,
                   "--timeout", fmt::format("{}s", toSeconds(length))},
                  meanwhile);
}

Trial::Words Trial::framesCommand(Duration length, Duration period) const
{
    return {folders::helper("gpuleash-worker"), "frames", std::to_string(m_device.index), std::to_string(length / 1ms),
            std::to_string(period / 1ms)};
}

void Trial::addLoad(std::vector<std::pair<Instant, double>>& loads)
{
    for (const auto& sample : m_telemetry.sample(Clock::now())) {
        if (sample.card.key() == m_device.key() && sample.reading.busyPercent)
            loads.emplace_back(Clock::now(), *sample.reading.busyPercent);
    }
}

Diagnosis Trial::judgeCap(const std::string& what, int cap, const Json& figures) const
{
    if (!hasRun(figures))
        return {Diagnosis::Fault, fmt::format("{} at cap {} failed: {}", what, cap, dump(figures.at("message")))};
    const double share = figures.at("share_percent");
    const auto load = figures.at("load_percent").get<std::optional<double>>();
    const auto idle = m_figures.at("idle_load_percent").get<std::optional<double>>().value_or(0);
    const auto p99 = fromSeconds(figures.at("dispatch_ms").at("p99").get<double>() / 1000);
    const bool isRight = std::abs(share - cap) <= capTolerance && load.value_or(cap) >= cap - capTolerance
        && load.value_or(cap) <= cap + idle + capTolerance && p99 <= mostSlicesInDispatch * m_device.defaultSlice();
    return {isRight ? Diagnosis::Ok : Diagnosis::Warning,
            fmt::format("{} at cap {}: a share of {:.0f} %, {}; 99 % of its dispatches within {}", what, cap, share,
                        load ? fmt::format("and the device says {:.0f} % ({:.0f} % before)", *load, idle)
                             : "and the device gives no figure",
                        formatDuration(p99))};
}

Diagnoses Trial::caps()
{
    if (!m_isCuttingSound)
        return {};
    std::vector<std::pair<Instant, double>> loads;
    const auto watch = [&] { addLoad(loads); };
    for (const auto end = Clock::now() + settlingTime; Clock::now() < end; std::this_thread::sleep_for(100ms))
        watch();
    m_figures["idle_load_percent"] = meanOver(loads, {Clock::now() - settlingTime / 2, Clock::now()});

    Diagnoses found;
    const auto add = [&](const char* what, int cap, Json figures) {
        figures["load_percent"] = meanOver(loads, {Clock::now() - cappedFor + settlingTime, Clock::now() - endingTime});
        found.push_back(judgeCap(what, cap, figures));
        m_figures["caps"][fmt::format("{} at {}", what, cap)] = std::move(figures);
    };
    for (const int cap : {25, 50})
        add("a job", cap, runLongJob(std::to_string(cap), cappedFor, watch));
    auto wrapped = framesCommand(cappedFor, 0ms);
    wrapped.insert(wrapped.begin(), {"--cap", "25", "--"});
    add("a wrapped program", 25, runJob("run", wrapped, watch));
    return found;
}

Json Trial::frames() const
{
    const auto words = framesCommand(framesFor, framePeriod);
    const auto result = capture({words.front(), {words.begin() + 1, words.end()}}, "", trialPatience);
    if (!result.ending || !result.ending->succeeded())
        throw Error(ExitStatus::RunFailed, "the trial's neighbour failed: {}", trimmed(result.errors));
    return Json::parse(result.output);
}

Diagnoses Trial::neighbour()
{
    if (!m_isCuttingSound)
        return {};
    auto& figures = m_figures["neighbour"];
    figures["alone"] = frames();
    const auto alone = figures["alone"].get<Frames>().p99;

    Diagnoses found;
    for (const std::string cap : {"off", "auto"}) {
        auto beside = std::async(std::launch::async, [&] {
            std::this_thread::sleep_for(settlingTime);
            return frames();
        });
        const auto job = runLongJob(cap, framesFor + settlingTime + 1s, {});
        figures[cap] = {{"frames", beside.get()}, {"job", job}};
        const auto p99 = figures[cap]["frames"].get<Frames>().p99;
        const auto verdict = !hasRun(job)         ? Diagnosis::Fault
            : cap == "off"                        ? Diagnosis::Note
            : p99 > scaled(alone, mostFrameDelay) ? Diagnosis::Warning
                                                  : Diagnosis::Ok;
        found.push_back({verdict,
                         fmt::format("beside a job with its cap {}, 99 % of another program's frames take {} ({} "
                                     "alone); the job's share is {:.0f} %",
                                     cap == "off" ? "off" : "at auto", formatDuration(p99), formatDuration(alone),
                                     job.at("share_percent").get<double>())});
    }
    return found;
}

} // namespace leash
