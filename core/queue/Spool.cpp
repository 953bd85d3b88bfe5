#include "core/queue/Spool.h"

#include "core/base/Text.h"
#include "core/board/CapJson.h"

#include <set>

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Overrides, kernel, global, local, settings, defines)

namespace {

constexpr int formatVersion = 1;
constexpr std::size_t endedJobsKept = 200;
constexpr std::array stageFolders{"queue", "running", "ended"};

/// MessagePack, because paths and variables need not be UTF-8.
std::string encode(const JobRecord& record)
{
    const auto& request = record.request;
    return pack({{"version", formatVersion},
                 {"file", request.file},
                 {"overrides", request.overrides},
                 {"device", request.device},
                 {"cap", request.cap},
                 {"cut", request.cut},
                 {"timeout", request.timeout},
                 {"buildTimeout", request.buildTimeout},
                 {"outFolder", request.outFolder},
                 {"reportFile", request.reportFile},
                 {"keepsResults", request.keepsResults},
                 {"program", request.program},
                 {"guardsBuilds", request.guardsBuilds},
                 {"environment", record.driverEnvironment},
                 {"position", record.position},
                 {"held", record.isHeld},
                 {"attached", record.isAttached},
                 {"report", record.report}});
}

JobRecord decode(JobId id, const std::string& bytes, const fs::path& path)
{
    try {
        const auto json = Json::from_msgpack(bytes);
        if (json.at("version") != formatVersion)
            return {.id = id,
                    .report = Report::ofFailure(ExitStatus::RunFailed, path.string() + " is from a newer GPU Leash")};
        JobRecord record{.id = id};
        auto& request = record.request;
        json.at("file").get_to(request.file);
        json.at("overrides").get_to(request.overrides);
        json.at("device").get_to(request.device);
        json.at("cap").get_to(request.cap);
        json.at("cut").get_to(request.cut);
        json.at("timeout").get_to(request.timeout);
        json.at("buildTimeout").get_to(request.buildTimeout);
        json.at("outFolder").get_to(request.outFolder);
        json.at("reportFile").get_to(request.reportFile);
        request.keepsResults = json.value("keepsResults", false);
        request.program = json.value("program", request.program);
        request.guardsBuilds = json.value("guardsBuilds", false);
        json.at("environment").get_to(record.driverEnvironment);
        json.at("position").get_to(record.position);
        json.at("held").get_to(record.isHeld);
        json.at("attached").get_to(record.isAttached);
        json.at("report").get_to(record.report);
        return record;
    } catch (const Json::exception&) {
        return {.id = id, .report = Report::ofFailure(ExitStatus::RunFailed, path.string() + " was damaged")};
    }
}

} // namespace

Spool::Spool(fs::path folder)
    : m_folder(std::move(folder))
{
    for (const auto* name : stageFolders)
        fs::create_directories(m_folder / name);
    fs::create_directories(m_folder / "output");
}

FileDescriptor Spool::lock() const
{
    return lockFile(m_folder / "lock");
}

/// Pruning always leaves the latest jobs, so no id comes round again.
JobId Spool::nextId() const
{
    JobId last{};
    for (const auto stage : {Stage::Queued, Stage::Running, Stage::Ended}) {
        if (const auto ids = idsAt(stage); !ids.empty())
            last = std::max(last, ids.back());
    }
    return JobId{numberOf(last) + 1};
}

std::vector<JobRecord> Spool::list(Stage stage) const
{
    const auto ids = idsAt(stage);
    std::erase_if(m_cache, [&](const auto& entry) {
        return entry.first.first == stage && !std::ranges::binary_search(ids, entry.first.second);
    });

    std::vector<JobRecord> records;
    for (const auto id : ids) {
        std::error_code gone;
        const auto written = fs::last_write_time(pathOf(stage, id), gone);
        auto& cached = m_cache[{stage, id}];
        // A file's time moves in ticks, so one that was written just now could be written again unnoticed.
        if (cached.written != written || fs::file_time_type::clock::now() - written < 1s) {
            auto record = find(stage, id);
            if (!record)
                continue;
            cached = {written, std::move(*record)};
        }
        records.push_back(cached.record);
    }
    return records;
}

std::optional<JobRecord> Spool::find(Stage stage, JobId id) const
{
    const auto path = pathOf(stage, id);
    const auto bytes = tryReadFile(path);
    return bytes ? std::optional(decode(id, *bytes, path)) : std::nullopt;
}

void Spool::put(Stage stage, const JobRecord& record) const
{
    replaceFile(pathOf(stage, record.id), encode(record));
    for (const auto earlier : {Stage::Queued, Stage::Running}) {
        if (earlier < stage)
            fs::remove(pathOf(earlier, record.id));
    }
}

void Spool::prune() const
{
    const auto ids = idsAt(Stage::Ended);
    if (ids.size() <= endedJobsKept)
        return;
    // By the time of their end: somebody may be about to ask after a job that ran for long.
    std::set<std::pair<fs::file_time_type, JobId>> byAge;
    for (const auto id : ids)
        byAge.emplace(id == ids.back() ? fs::file_time_type::max() : fs::last_write_time(pathOf(Stage::Ended, id)), id);
    for (; byAge.size() > endedJobsKept; byAge.erase(byAge.begin())) {
        fs::remove(outputOf(byAge.begin()->second));
        fs::remove(pathOf(Stage::Ended, byAge.begin()->second));
    }
}

fs::path Spool::pathOf(Stage stage, JobId id) const
{
    return m_folder / stageFolders.at(static_cast<std::size_t>(stage)) / std::to_string(numberOf(id));
}

fs::path Spool::outputOf(JobId id) const
{
    return m_folder / "output" / std::to_string(numberOf(id));
}

std::vector<JobId> Spool::idsAt(Stage stage) const
{
    std::vector<JobId> ids;
    for (const fs::path& path : fs::directory_iterator(pathOf(stage, {}).parent_path())) {
        if (const auto number = parseNumber<std::uint64_t>(path.filename().string()))
            ids.push_back(JobId{*number});
    }
    std::ranges::sort(ids);
    return ids;
}

} // namespace leash
