#include "core/history/sweep/Sweep.h"

#include "core/base/CsvText.h"
#include "core/history/store/Export.h"
#include "core/history/store/Sources.h"
#include "core/history/sweep/Values.h"

#include <cmath>
#include <set>

namespace leash::sweep {
namespace {

/// A value can be any text, so two can come out alike.
std::string folderFor(std::string name, std::set<std::string>& taken)
{
    constexpr std::size_t longest = 80;
    name.resize(std::min(name.size(), longest));
    std::ranges::replace_if(
        name,
        [](unsigned char c) {
            return !std::isalnum(c) && std::string_view("=.,+-").find(static_cast<char>(c)) == std::string::npos;
        },
        '_');
    auto folder = name;
    for (int number = 2; !taken.insert(lowercase(folder)).second; ++number)
        folder = fmt::format("{}~{}", name, number);
    return folder;
}

/// The value comes first, since a list cuts a name's end off.
std::string jobNameFor(std::string setting, const std::string& job)
{
    constexpr std::size_t longest = 90;
    std::ranges::replace_if(setting, [](unsigned char c) { return c < ' '; }, ' ');
    return fmt::format("{} ({})", setting.substr(0, longest), job.substr(0, longest));
}

bool mentions(const JobRequest& request, const std::string& name)
{
    return std::ranges::any_of(history::sourcesOf(request), [&](const history::SourceFile& source) {
        return source.path.extension() != ".toml" && (!source.text || source.text->find(name) != std::string::npos);
    });
}

void forEachKeptField(auto& base, auto& axis, auto& values, const auto& visit)
{
    visit("file", base.file);
    visit("name", base.givenName);
    visit("kernel", base.overrides.kernel);
    visit("global", base.overrides.global);
    visit("local", base.overrides.local);
    visit("offset", base.overrides.offset);
    visit("settings", base.overrides.settings);
    visit("defines", base.overrides.defines);
    visit("kind", axis.kind);
    visit("varies", axis.name);
    visit("values", values);
}

/// The time until a failure would pass for a fast run.
Json gpuTimeOf(const Run& run)
{
    return run.isDone() ? Json(run.times().gpu) : Json();
}

} // namespace

Sweep::Sweep(JobRequest base, Axis axis, std::string values, std::size_t runs)
    : m_base(std::move(base))
    , m_axis(std::move(axis))
    , m_values(std::move(values))
{
    m_base.reportFile.reset();
    makePoints(runs);
    checkJobs();
    if (m_axis.kind == Axis::Kind::Macro && !mentions(points.front().request, m_axis.name))
        m_warning =
            fmt::format("the source does not mention {}, so every value may build the same kernel", m_axis.name);
}

void Sweep::makePoints(std::size_t runs)
{
    auto values = parseValues(m_values);
    if (runs < 1 || runs > mostRuns)
        throw badInput("a value can have from 1 to {} runs", mostRuns);
    if (runs * values.size() > mostJobs)
        throw badInput("{} runs of {} values are more than the {} jobs that a sweep can have", runs, values.size(),
                       mostJobs);
    std::set<std::string> folders;
    for (auto& value : values) {
        auto request = m_base;
        m_axis.set(request.overrides, value);
        request.givenName = jobNameFor(m_axis.name + '=' + value, m_base.name());
        request.outFolder /= folderFor(m_axis.name + '=' + value, folders);
        points.push_back({std::move(value), std::move(request), std::vector<Run>(runs)});
    }
}

void Sweep::checkJobs() const
{
    std::map<fs::path, const Point*> savers;
    std::vector<Error> faults;
    for (const auto& point : points) {
        JobFile job;
        try {
            job = JobFile::load(point.request.file, point.request.overrides);
        } catch (const Error& error) {
            faults.push_back(error);
        }
        for (const auto& entry : job.entries) {
            const auto* table = std::get_if<TableEntry>(&entry.value);
            if (!table || !table->save)
                continue;
            const auto path = (point.request.outFolder / table->save->value).lexically_normal();
            if (savers.emplace(path, &point).first->second != &point)
                throw table->save->error("every value would save to {}; give a path inside the output folder",
                                         path.string());
        }
    }
    if (faults.size() == points.size())
        throw Error(faults.front());
}

const Point* Sweep::fastest() const
{
    const Point* best = nullptr;
    for (const auto& point : points) {
        if (point.isDone() && (!best || point.gpuTime() < best->gpuTime()))
            best = &point;
    }
    return best;
}

const Point* Sweep::contradictedBy(const Point& point) const
{
    if (m_axis.kind == Axis::Kind::Argument || !point.isDone())
        return nullptr;
    const auto& first = *std::ranges::find_if(points, &Point::isDone);
    return first.typical().report->outputs != point.typical().report->outputs ? &first : nullptr;
}

std::string Sweep::verdict() const
{
    const auto* best = fastest();
    if (!best)
        return "no value is done";
    const auto least = best->gpuTime();
    auto most = least;
    const Point* rival = nullptr;
    for (const auto& point : points) {
        if (&point == best || !point.isDone())
            continue;
        most = std::max(most, point.gpuTime());
        if (point.gpuTimes().front() < best->gpuTimes().back() && (!rival || point.gpuTime() < rival->gpuTime()))
            rival = &point;
    }
    return fmt::format("fastest: {} = {}, with {} on the GPU{}{}", m_axis.label(), best->value,
                       history::formatPrecisely(least),
                       most > least && least > 0ns
                           ? fmt::format(", {:.2f} × faster than the slowest", toSeconds(most) / toSeconds(least))
                           : "",
                       rival ? fmt::format("; {} is within the spread", rival->value) : "");
}

ExitStatus Sweep::exitStatus() const
{
    const auto last = std::find_if(points.rbegin(), points.rend(),
                                   [](const Point& point) { return point.runs.back().report || !point.hasFailed(); });
    if (last != points.rend() && last->runs.back().exitStatus() == ExitStatus::Cancelled)
        return ExitStatus::Cancelled;
    return fastest() ? ExitStatus::Done : points.front().typical().exitStatus();
}

std::string Sweep::commandLine() const
{
    constexpr std::array options{"--vary", "--vary-define", "--vary-local"};
    constexpr std::string_view asJob = "gpuleash job";
    return fmt::format("gpuleash sweep{} {} {}{}", m_base.commandLine().substr(asJob.size()),
                       options.at(static_cast<std::size_t>(m_axis.kind)),
                       shellQuoted(m_axis.kind == Axis::Kind::LocalSize ? m_values : m_axis.name + '=' + m_values),
                       runsOfEach() > 1 ? fmt::format(" --runs {}", runsOfEach()) : "");
}

Json Sweep::asJson() const
{
    constexpr std::array kinds{"argument", "define", "local"};
    auto list = Json::array();
    for (const auto& point : points) {
        const auto& typical = point.typical();
        auto json = history::asJson(typical.times());
        json.update({{"value", point.value},
                     {"gpu_s", gpuTimeOf(typical)},
                     {"id", typical.job},
                     {"status", typical.status()},
                     {"message", typical.report ? typical.report->message : std::nullopt},
                     {"report", typical.report},
                     {"runs", Json::array()}});
        for (const auto& run : point.runs) {
            if (run.report)
                json["runs"].push_back({{"id", run.job}, {"status", run.status()}, {"gpu_s", gpuTimeOf(run)}});
        }
        list.push_back(json);
    }
    return {{"name", m_base.name()},
            {"kind", kinds.at(static_cast<std::size_t>(m_axis.kind))},
            {"varies", m_axis.name},
            {"fastest", fastest() ? Json(fastest()->value) : Json()},
            {"points", list}};
}

std::string Sweep::asCsv() const
{
    const bool hasSpread = runsOfEach() > 1;
    auto text = fmt::format("value,status,gpu_s,build_s,waiting_s,wall_s,dispatches,job,message{}\n",
                            hasSpread ? ",gpu_min_s,gpu_max_s" : "");
    for (const auto& point : points) {
        const auto& run = point.typical();
        const auto [gpu, build, waiting, wall] = run.times();
        const auto number = parseNumber<double>(point.value);
        const auto figures = run.isDone()
            ? fmt::format("{:.9f},{:.6f},{:.6f},{:.6f},{}", toSeconds(gpu), toSeconds(build), toSeconds(waiting),
                          toSeconds(wall), run.report->dispatches)
            : ",,,,";
        text += fmt::format("{},{},{},{},{}", number && std::isfinite(*number) ? point.value : csvText(point.value),
                            run.status(), figures, run.job ? std::to_string(numberOf(*run.job)) : "",
                            csvText(run.reason()));
        if (const auto times = point.gpuTimes(); hasSpread)
            text +=
                run.isDone() ? fmt::format(",{:.9f},{:.9f}", toSeconds(times.front()), toSeconds(times.back())) : ",,";
        text += '\n';
    }
    return text;
}

std::string Sweep::encode() const
{
    Json json;
    forEachKeptField(m_base, m_axis, m_values, [&](const char* key, const auto& value) { json[key] = value; });
    for (const auto& point : points) {
        auto& runs = json["runs"].emplace_back(Json::array());
        for (const auto& [job, report] : point.runs)
            runs.push_back({{"job", job}, {"report", report}});
    }
    return pack(json);
}

Sweep Sweep::decode(const std::string& bytes)
{
    const auto json = Json::from_msgpack(bytes);
    Sweep sweep;
    forEachKeptField(sweep.m_base, sweep.m_axis, sweep.m_values,
                     [&](const char* key, auto& value) { json.at(key).get_to(value); });
    const auto& runs = json.at("runs");
    sweep.makePoints(runs.at(0).size());
    for (std::size_t index = 0; index < sweep.points.size(); ++index) {
        for (std::size_t round = 0; auto& [job, report] : sweep.points[index].runs) {
            const auto& stored = runs.at(index).at(round++);
            stored.at("job").get_to(job);
            stored.at("report").get_to(report);
        }
    }
    return sweep;
}

} // namespace leash::sweep
