#include "core/history/store/Export.h"

#include "core/base/CsvText.h"

namespace leash::history {
namespace {

double secondsAt(Instant time)
{
    return toSeconds(time.time_since_epoch());
}

double microsecondsIn(Duration duration)
{
    return std::chrono::duration<double, std::micro>(duration).count();
}

template <class T>
std::string cellOf(const std::optional<T>& value)
{
    return value ? fmt::format("{}", *value) : "";
}

/// Writes events one by one, as a tree of them all would take a hundred times the memory.
class Trace {
public:
    explicit Trace(const Recording& recording)
        : m_process(numberOf(recording.job.id))
    {
        add("M", "process_name", {},
            {{"args", {{"name", fmt::format("{} (job {})", recording.job.request.name(), m_process)}}}});
        addPhases(recording);
        for (const auto& group : recording.dispatches.items)
            addDispatch(group);
        for (const auto& sample : recording.samples.items)
            addCounters(sample);
    }

    const std::string& events() const { return m_events; }

private:
    void add(const char* type, std::string_view name, Instant time, Json event)
    {
        event.update(
            {{"ph", type}, {"name", name}, {"ts", microsecondsIn(time.time_since_epoch())}, {"pid", m_process}});
        event.emplace("tid", 0);
        m_events += (m_events.empty() ? "\n" : ",\n") + dump(event);
    }

    void addPhases(const Recording& recording)
    {
        for (std::size_t index = 0; index < recording.phases.size(); ++index) {
            const auto [start, end] = recording.spanOfPhase(index);
            const auto name = nameOf(recording.phases[index].phase);
            add("b", name, start, {{"cat", "phase"}, {"id", 1}});
            add("e", name, end, {{"cat", "phase"}, {"id", 1}});
        }
    }

    /// Viewers drop slices that overlap on one track, as those of a program's several queues can.
    std::size_t trackFor(Span span)
    {
        const std::size_t index =
            std::ranges::find_if(m_tracks, [&](Instant busyUntil) { return busyUntil <= span.start; })
            - m_tracks.begin();
        if (index == m_tracks.size()) {
            m_tracks.emplace_back();
            add("M", "thread_name", {}, {{"tid", index + 1}, {"args", {{"name", "dispatches"}}}});
        }
        m_tracks[index] = span.end;
        return index + 1;
    }

    void addDispatch(const DispatchGroup& group)
    {
        const auto& [job, device, span, charged, waited, piece, gaps, payers] = group.longest;
        Json details{{"waited_ms", toMilliseconds(waited)}, {"launches", piece.launches}};
        if (piece.groups > 0)
            details.update(
                {{"first_group", piece.firstGroup}, {"groups", piece.groups}, {"launch_groups", piece.launchGroups}});
        if (group.count > 1)
            details.update({{"longest_of", group.count}, {"total_ms", toMilliseconds(group.busy)}});
        const auto kernel = piece.kernel.str();
        const auto track = trackFor(span);
        add("X", kernel.empty() ? "dispatch" : kernel, span.start,
            {{"cat", "dispatch"}, {"dur", microsecondsIn(span.length())}, {"tid", track}, {"args", details}});
    }

    void addCounters(const Sample& sample)
    {
        const auto count = [&](const char* name, const auto& value) {
            if (value)
                add("C", name, sample.time, {{"args", {{"value", *value}}}});
        };
        count("cap_percent", std::optional(sample.inForce.cap.percent()));
        count("busy_percent", sample.busyPercent);
        count("others_percent", sample.othersPercent);
        count("vram_used_bytes", sample.vramUsedBytes);
        count("power_w", sample.powerW);
        count("clock_mhz", sample.clockMhz);
        count("temperature_c", sample.temperatureC);
        count("fan_rpm", sample.fanRpm);
        if (sample.wasReset)
            add("i", "GPU reset", sample.time, {{"s", "p"}});
    }

    std::uint64_t m_process;
    std::vector<Instant> m_tracks;
    std::string m_events;
};

} // namespace

std::string dispatchesAsCsv(const Recording& recording)
{
    std::string text = "job,name,kernel,start_s,duration_ms,charged_ms,waited_ms,launches,first_group,groups,"
                       "launch_groups,count,total_ms,total_waited_ms\n";
    const auto name = csvText(recording.job.request.name());
    for (const auto& group : recording.dispatches.items) {
        const auto& [job, device, span, charged, waited, piece, gaps, payers] = group.longest;
        const auto range =
            piece.groups > 0 ? fmt::format("{},{},{}", piece.firstGroup, piece.groups, piece.launchGroups) : ",,";
        text += fmt::format("{},{},{},{:.9f},{:.6f},{:.6f},{:.6f},{},{},{},{:.6f},{:.6f}\n", numberOf(job), name,
                            csvText(piece.kernel.str()), secondsAt(span.start), toMilliseconds(span.length()),
                            toMilliseconds(charged), toMilliseconds(waited), piece.launches, range, group.count,
                            toMilliseconds(group.busy), toMilliseconds(group.waited));
    }
    return text;
}

std::string telemetryAsCsv(const Recording& recording)
{
    std::string text = "job,time_s,cap_percent,cap_reason,busy_percent,others_percent,vram_used_bytes,power_w,"
                       "clock_mhz,temperature_c,fan_rpm,reset\n";
    for (const auto& sample : recording.samples.items) {
        text += fmt::format("{},{:.3f},{},{},{},{},{},{},{},{},{},{:d}\n", numberOf(recording.job.id),
                            secondsAt(sample.time), sample.inForce.cap.percent(), nameOf(sample.inForce.reason),
                            cellOf(sample.busyPercent), cellOf(sample.othersPercent), cellOf(sample.vramUsedBytes),
                            cellOf(sample.powerW), cellOf(sample.clockMhz), cellOf(sample.temperatureC),
                            cellOf(sample.fanRpm), sample.wasReset);
    }
    return text;
}

std::string asTrace(const Recording& recording)
{
    const Json about{{"command", recording.job.request.commandLine()},
                     {"status", recording.job.report.value().status()},
                     {"device", recording.job.report.value().device},
                     {"gaps", fmt::format("{}", fmt::join(recording.gaps(), "; "))}};
    return fmt::format("{{\"traceEvents\": [{}\n],\n\"displayTimeUnit\": \"ms\",\n\"otherData\": {}}}\n",
                       Trace(recording).events(), dump(about));
}

Json asJson(const Times& times)
{
    return {{"gpu_s", times.gpu}, {"build_s", times.build}, {"waiting_s", times.waiting}, {"wall_s", times.wall}};
}

Json asJson(const PastJob& job)
{
    const auto& report = job.report.value();
    auto json = asJson(job.times());
    json.update({{"id", numberOf(job.id)},
                 {"name", job.request.name()},
                 {"file", job.request.file},
                 {"command", job.request.commandLine()},
                 {"status", report.status()},
                 {"device", report.device.empty() ? Json() : Json(report.device)},
                 {"started", formatUtc(job.started)},
                 {"dispatches", std::max(report.dispatches, job.dispatches)},
                 {"lost_dispatches", job.lost},
                 {"report", report}});
    return json;
}

Json asJson(const Recording& recording)
{
    auto json = asJson(recording.job);
    json.update({{"output", recording.output},
                 {"gaps", recording.gaps()},
                 {"sources", Json::array()},
                 {"phases", Json::array()}});
    for (const auto& [path, text] : recording.sources)
        json["sources"].push_back({{"path", path}, {"text", text}});
    for (std::size_t index = 0; index < recording.phases.size(); ++index) {
        const auto span = recording.spanOfPhase(index);
        json["phases"].push_back({{"phase", nameOf(recording.phases[index].phase)},
                                  {"start_s", secondsAt(span.start)},
                                  {"seconds", span.length()}});
    }
    return json;
}

} // namespace leash::history
