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

bool mentions(const JobRequest& request, const std::string& name)
{
    return std::ranges::any_of(history::sourcesOf(request), [&](const history::SourceFile& source) {
        return source.path.extension() != ".toml" && (!source.text || source.text->find(name) != std::string::npos);
    });
}

} // namespace

std::string Point::reason() const
{
    if (!report || !report->message)
        return "";
    const auto error = std::ranges::find_if(report->findings, &Finding::isError);
    const bool isThatError =
        error != report->findings.end() && report->message->find(error->remark.text) != std::string::npos;
    const auto text = isThatError ? error->text() : *report->message;
    return text.substr(0, text.find('\n'));
}

Sweep::Sweep(JobRequest base, Axis axis, std::string values)
    : m_base(std::move(base))
    , m_axis(std::move(axis))
    , m_values(std::move(values))
{
    m_base.reportFile.reset();
    m_base.keepsResults = false;
    std::set<std::string> folders;
    for (auto& value : parseValues(m_values)) {
        auto request = m_base;
        m_axis.set(request.overrides, value);
        request.outFolder /= folderFor(m_axis.name + '=' + value, folders);
        points.push_back({std::move(value), std::move(request)});
    }
    checkJobs();
    if (m_axis.kind == Axis::Kind::Macro && !mentions(points.front().request, m_axis.name))
        m_warning =
            fmt::format("the source does not mention {}, so every value may build the same kernel", m_axis.name);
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
        if (point.isDone() && (!best || point.times().gpu < best->times().gpu))
            best = &point;
    }
    return best;
}

std::string Sweep::verdict() const
{
    const auto* best = fastest();
    if (!best)
        return "no value is done";
    const auto least = best->times().gpu;
    auto most = least;
    for (const auto& point : points)
        most = std::max(most, point.isDone() ? point.times().gpu : 0ns);
    return fmt::format("fastest: {} = {}, with {} on the GPU{}", m_axis.label(), best->value,
                       history::formatPrecisely(least),
                       most > least && least > 0ns
                           ? fmt::format(", {:.2f} × faster than the slowest", toSeconds(most) / toSeconds(least))
                           : "");
}

ExitStatus Sweep::exitStatus() const
{
    const auto statusOf = [](const Point& point) {
        return point.report ? point.report->exitStatus : ExitStatus::Cancelled;
    };
    if (statusOf(points.back()) == ExitStatus::Cancelled)
        return ExitStatus::Cancelled;
    return fastest() ? ExitStatus::Done : statusOf(points.front());
}

std::string Sweep::commandLine() const
{
    constexpr std::array options{"--vary", "--vary-define", "--vary-local"};
    constexpr std::string_view asJob = "gpuleash job";
    return fmt::format("gpuleash sweep{} {} {}", m_base.commandLine().substr(asJob.size()),
                       options.at(static_cast<std::size_t>(m_axis.kind)),
                       shellQuoted(m_axis.kind == Axis::Kind::LocalSize ? m_values : m_axis.name + '=' + m_values));
}

Json Sweep::asJson() const
{
    constexpr std::array kinds{"argument", "define", "local"};
    auto list = Json::array();
    for (const auto& point : points) {
        auto json = history::asJson(point.times());
        // The time until a failure would pass for a fast run.
        if (!point.isDone())
            json["gpu_s"] = nullptr;
        json.update({{"value", point.value},
                     {"id", point.job},
                     {"status", point.report ? point.report->status() : "cancelled"},
                     {"message", point.report ? point.report->message : std::nullopt},
                     {"report", point.report}});
        list.push_back(json);
    }
    return {{"name", name()},
            {"kind", kinds.at(static_cast<std::size_t>(m_axis.kind))},
            {"varies", m_axis.name},
            {"fastest", fastest() ? Json(fastest()->value) : Json()},
            {"points", list}};
}

std::string Sweep::asCsv() const
{
    std::string text = "value,status,gpu_s,build_s,waiting_s,wall_s,dispatches,job,message\n";
    for (const auto& point : points) {
        const auto [gpu, build, waiting, wall] = point.times();
        const auto number = parseNumber<double>(point.value);
        const auto figures = point.isDone()
            ? fmt::format("{:.9f},{:.6f},{:.6f},{:.6f},{}", toSeconds(gpu), toSeconds(build), toSeconds(waiting),
                          toSeconds(wall), point.report->dispatches)
            : ",,,,";
        text += fmt::format("{},{},{},{},{}\n", number && std::isfinite(*number) ? point.value : csvText(point.value),
                            point.report ? point.report->status() : "cancelled", figures,
                            point.job ? std::to_string(numberOf(*point.job)) : "", csvText(point.reason()));
    }
    return text;
}

} // namespace leash::sweep
