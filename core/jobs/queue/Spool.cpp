#include "core/jobs/queue/Spool.h"

#include "core/base/Lease.h"
#include "core/base/Text.h"
#include "core/cap/board/CapJson.h"

#include <cmath>
#include <fcntl.h>
#include <set>
#include <unistd.h>

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Overrides, kernel, global, local, offset, settings, defines)

namespace {

constexpr int formatVersion = 1;
constexpr std::size_t endedJobsKept = 200;
constexpr std::uintmax_t mostBytesOfAllOutputs = 32 << 20;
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
                 {"keepsDriverVersion", request.keepsDriverVersion},
                 {"apis", request.apis},
                 {"holdsGraphics", request.holdsGraphics},
                 {"name", request.givenName},
                 {"environment", record.driverEnvironment},
                 {"position", record.position},
                 {"held", record.isHeld},
                 {"attached", record.isAttached},
                 {"outerJobs", record.outerJobs},
                 {"report", record.report}});
}

/// Any number but a count may be a time in seconds, which has to fit a Duration.
bool hasSaneNumbers(const Json& json)
{
    if (json.is_number())
        return std::abs(json.get<double>()) < 4e9;
    if (!json.is_structured())
        return true;
    for (auto part = json.begin(); part != json.end(); ++part) {
        const bool isCount = json.is_object() && (part.key() == "dispatches" || part.key() == "launches");
        if (!isCount && !hasSaneNumbers(*part))
            return false;
    }
    return true;
}

JobRecord decode(JobId id, const std::string& bytes, const fs::path& path)
{
    try {
        const auto json = Json::from_msgpack(bytes);
        if (json.at("version") != formatVersion)
            return {.id = id,
                    .report = Report::ofFailure(ExitStatus::RunFailed, path.string() + " is from a newer GPU Leash")};
        if (!hasSaneNumbers(json))
            throw std::range_error("a number is out of range");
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
        request.keepsDriverVersion = json.value("keepsDriverVersion", false);
        request.apis = json.value("apis", request.apis);
        request.holdsGraphics = json.value("holdsGraphics", false);
        request.givenName = json.value("name", request.givenName);
        json.at("environment").get_to(record.driverEnvironment);
        json.at("position").get_to(record.position);
        json.at("held").get_to(record.isHeld);
        json.at("attached").get_to(record.isAttached);
        record.outerJobs = json.value("outerJobs", record.outerJobs);
        json.at("report").get_to(record.report);
        return record;
    } catch (const std::exception&) {
        return {.id = id, .report = Report::ofFailure(ExitStatus::RunFailed, path.string() + " was damaged")};
    }
}

} // namespace

Spool::Spool(fs::path folder)
    : m_folder(std::move(folder))
{
    for (const auto* name : {stageFolders[0], stageFolders[1], stageFolders[2], "drafts", "output"}) {
        if (std::error_code error; !fs::create_directories(m_folder / name, error) && error)
            throw Error(ExitStatus::RunFailed, "cannot create {}: {}", (m_folder / name).string(), error.message());
    }
}

FileDescriptor Spool::lock() const
{
    return takeLease(m_folder / "lock");
}

/// Pruning always leaves the latest jobs, so no id comes round again. The last is noted outside the spool too, since
/// the history goes by these ids and outlasts a spool that is deleted.
JobId Spool::nextId() const
{
    const auto note = m_folder.parent_path() / "last-job-id";
    JobId last{parseNumber<std::uint64_t>(trimmed(tryReadFile(note).value_or(""))).value_or(0)};
    for (const auto stage : {Stage::Queued, Stage::Running, Stage::Ended}) {
        if (const auto ids = idsAt(stage); !ids.empty())
            last = std::max(last, ids.back());
    }
    const auto next = numberOf(last) + 1;
    FileDescriptor(open(note.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)).write(fmt::format("{}\n", next));
    return JobId{next};
}

FileDescriptor Spool::draft(JobRecord& record) const
{
    for (record.id = nextId();; record.id = JobId{numberOf(record.id) + 1}) {
        auto file = tryLockFile(draftOf(record.id), O_RDWR | O_CREAT);
        if (!file && errno != EWOULDBLOCK)
            throw systemError(fmt::format("cannot write {}", draftOf(record.id).string()));
        if (!file || isAt(Stage::Queued, record.id) || isAt(Stage::Running, record.id) || isAt(Stage::Ended, record.id))
            continue;
        record.position = numberOf(record.id);
        fs::remove(outputOf(record.id));
        if (ftruncate(file.number(), 0) != 0 || !file.write(encode(record)) || fdatasync(file.number()) != 0)
            throw systemError(fmt::format("cannot write {}", draftOf(record.id).string()));
        return file;
    }
}

void Spool::publishDraft(JobId id, Stage stage) const
{
    if (rename(draftOf(id).c_str(), pathOf(stage, id).c_str()) != 0)
        throw systemError(fmt::format("cannot write {}", pathOf(stage, id).string()));
}

FileDescriptor Spool::takeFromQueue(JobId id) const
{
    const auto queued = pathOf(Stage::Queued, id);
    auto file = tryLockFile(queued, O_RDWR);
    if (isAt(Stage::Running, id) || isAt(Stage::Ended, id))
        fs::remove(queued);
    else if (file && rename(queued.c_str(), pathOf(Stage::Running, id).c_str()) == 0)
        return file;
    return {};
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
    auto record = bytes ? std::optional(decode(id, *bytes, path)) : std::nullopt;
    if (record && stage == Stage::Ended && !record->report)
        record->report = Report::ofFailure(ExitStatus::RunFailed, whyReportIsLost());
    return record;
}

std::string Spool::whyReportIsLost() const
{
    return fmt::format("the job has ended, but its report could not be stored; is the disk of {} full?",
                       m_folder.string());
}

bool Spool::put(Stage stage, const JobRecord& record) const
{
    bool isWritten = true;
    const auto path = pathOf(stage, record.id);
    try {
        replaceFile(path, encode(record));
    } catch (const Error&) {
        // Renaming takes no room, and a job that could not end would hold up the queue.
        const auto from = pathOf(isAt(Stage::Running, record.id) ? Stage::Running : Stage::Queued, record.id);
        if (stage != Stage::Ended || (!isAt(stage, record.id) && rename(from.c_str(), path.c_str()) != 0))
            throw;
        isWritten = false;
    }
    for (const auto earlier : {Stage::Queued, Stage::Running}) {
        if (earlier < stage)
            fs::remove(pathOf(earlier, record.id));
    }
    return isWritten;
}

void Spool::prune() const
{
    for (const fs::path& path : fs::directory_iterator(m_folder / "drafts")) {
        if (const auto abandoned = tryLockFile(path, O_RDWR))
            fs::remove(path);
    }
    const auto ids = idsAt(Stage::Ended);
    pruneOutputs(ids);
    if (ids.size() <= endedJobsKept)
        return;
    // By the time of their end: somebody may be about to ask after a job that ran for long.
    std::set<std::pair<fs::file_time_type, JobId>> byAge;
    std::error_code gone;
    for (const auto id : ids)
        byAge.emplace(
            id == ids.back() ? fs::file_time_type::max() : fs::last_write_time(pathOf(Stage::Ended, id), gone), id);
    for (; byAge.size() > endedJobsKept; byAge.erase(byAge.begin())) {
        fs::remove(outputOf(byAge.begin()->second));
        fs::remove(pathOf(Stage::Ended, byAge.begin()->second));
    }
}

void Spool::pruneOutputs(const std::vector<JobId>& ended) const
{
    std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newestFirst;
    std::error_code gone;
    for (const auto& output : fs::directory_iterator(m_folder / "output")) {
        const JobId id{parseNumber<std::uint64_t>(output.path().filename().string()).value_or(0)};
        if (std::ranges::binary_search(ended, id))
            newestFirst.emplace(output.last_write_time(gone), output);
    }
    std::uintmax_t bytes = 0;
    for (const auto& [written, output] : newestFirst) {
        const auto size = output.file_size(gone);
        bytes += gone ? 0 : size;
        // One that is locked is still being passed on to a terminal.
        if (bytes > mostBytesOfAllOutputs && !isLocked(output))
            fs::remove(output, gone);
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

fs::path Spool::draftOf(JobId id) const
{
    return m_folder / "drafts" / std::to_string(numberOf(id));
}

bool Spool::isAt(Stage stage, JobId id) const
{
    return fs::exists(pathOf(stage, id));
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
