#include "core/history/store/Tables.h"

#include "core/cap/board/CapJson.h"

#include <sqlite3.h>

namespace leash::history::tables {
namespace {

constexpr int schemaVersion = 1;

/// `forgotten` has the jobs that were deleted while the spool still knew them, which would otherwise come back.
/// A `cap_setting` of 0 is `auto`.
constexpr auto schema = R"(
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY, started INTEGER, words TEXT, request BLOB, report BLOB, coverage INTEGER, length INTEGER,
    dispatches INTEGER, busy INTEGER, lost INTEGER, dispatch_stride INTEGER, sample_stride INTEGER, output TEXT,
    slice INTEGER, on_cpu INTEGER);
CREATE TABLE forgotten (id INTEGER PRIMARY KEY);
CREATE TABLE sources (
    job INTEGER REFERENCES jobs ON DELETE CASCADE, n INTEGER, path TEXT, text TEXT, PRIMARY KEY (job, n));
CREATE TABLE phases (
    job INTEGER REFERENCES jobs ON DELETE CASCADE, n INTEGER, time INTEGER, phase INTEGER,
    PRIMARY KEY (job, n)) WITHOUT ROWID;
CREATE TABLE dispatches (
    job INTEGER REFERENCES jobs ON DELETE CASCADE, n INTEGER, kernel TEXT, device INTEGER, start INTEGER,
    finish INTEGER, charged INTEGER, waited INTEGER, launches INTEGER, first_group INTEGER, work_groups INTEGER,
    launch_groups INTEGER, count INTEGER, first_start INTEGER, last_finish INTEGER, all_busy INTEGER,
    all_charged INTEGER, all_waited INTEGER, PRIMARY KEY (job, n)) WITHOUT ROWID;
CREATE TABLE samples (
    job INTEGER REFERENCES jobs ON DELETE CASCADE, n INTEGER, cap_setting REAL, cap_percent REAL, time INTEGER,
    cap_reason INTEGER, busy_percent REAL, others_percent REAL, vram_used_bytes INTEGER, power_w REAL, clock_mhz REAL,
    temperature_c REAL, fan_rpm REAL, reset INTEGER, PRIMARY KEY (job, n)) WITHOUT ROWID;
PRAGMA user_version = 1;
)";

/// The columns that need no conversion, in their table's order.
auto dispatchColumns(auto& group)
{
    auto& [job, device, span, charged, waited, piece, gaps, payers] = group.longest;
    return std::tie(device, span.start, span.end, charged, waited, piece.launches, piece.firstGroup, piece.groups,
                    piece.launchGroups, group.count, group.span.start, group.span.end, group.busy, group.charged,
                    group.waited);
}

auto sampleColumns(auto& sample)
{
    return std::tie(sample.time, sample.inForce.reason, sample.busyPercent, sample.othersPercent, sample.vramUsedBytes,
                    sample.powerW, sample.clockMhz, sample.temperatureC, sample.fanRpm, sample.wasReset);
}

void forEachField(auto& request, const auto& visit)
{
    visit("file", request.file);
    visit("kernel", request.overrides.kernel);
    visit("global", request.overrides.global);
    visit("local", request.overrides.local);
    visit("offset", request.overrides.offset);
    visit("settings", request.overrides.settings);
    visit("defines", request.overrides.defines);
    visit("device", request.device);
    visit("cap", request.cap);
    visit("cut", request.cut);
    visit("timeout", request.timeout);
    visit("buildTimeout", request.buildTimeout);
    visit("outFolder", request.outFolder);
    visit("program", request.program);
    visit("guardsBuilds", request.guardsBuilds);
    visit("keepsDriverVersion", request.keepsDriverVersion);
    visit("apis", request.apis);
    visit("holdsGraphics", request.holdsGraphics);
    visit("name", request.givenName);
}

std::string encodeRequest(const JobRequest& request)
{
    Json json;
    forEachField(request, [&](const char* key, const auto& value) { json[key] = value; });
    return pack(json);
}

std::string wordsOf(const PastJob& job)
{
    return fmt::format("{} {} {}", job.request.commandLine(), job.report ? job.report->status() : "",
                       job.report ? job.report->device : "");
}

std::int64_t startOf(const PastJob& job)
{
    return job.started.time_since_epoch() / 1ns;
}

std::optional<PastJob> nextJob(Statement& query)
{
    PastJob job;
    Duration started{};
    std::string request;
    std::optional<std::string> report;
    if (!query.next(job.id, started, request, report, job.coverage, job.length, job.dispatches, job.busy, job.lost))
        return std::nullopt;
    job.started += started;
    try {
        const auto json = Json::from_msgpack(request);
        forEachField(job.request, [&](const char* key, auto& value) {
            // Earlier releases had fewer options.
            if (json.contains(key))
                json.at(key).get_to(value);
        });
        if (report)
            job.report = Json::from_msgpack(*report).get<Report>();
    } catch (const Json::exception&) {
        job.report = Report::ofFailure(ExitStatus::RunFailed, "its entry in the history is damaged");
    }
    return job;
}

/// The last row that is there may have absorbed more since, so it is written again.
void writeSeries(Database& database, const Recording& recording)
{
    const auto id = recording.job.id;
    const auto resume = [&](const char* sql) { return static_cast<std::size_t>(database.number(sql, id).value_or(0)); };

    auto insert = database.prepare("REPLACE INTO dispatches VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    const auto& groups = recording.dispatches.items;
    for (auto n = resume("SELECT max(n) FROM dispatches WHERE job = ?"); n < groups.size(); ++n) {
        const auto kernel = groups[n].longest.piece.kernel.str();
        std::apply([&](const auto&... rest) { insert.with(id, n, kernel, rest...).next(); },
                   dispatchColumns(groups[n]));
    }

    insert = database.prepare("REPLACE INTO samples VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    const auto& samples = recording.samples.items;
    for (auto n = resume("SELECT max(n) FROM samples WHERE job = ?"); n < samples.size(); ++n) {
        const auto setting = samples[n].setting.isAuto() ? 0 : samples[n].setting.percent();
        const auto percent = samples[n].inForce.cap.percent();
        std::apply([&](const auto&... rest) { insert.with(id, n, setting, percent, rest...).next(); },
                   sampleColumns(samples[n]));
    }

    insert = database.prepare("INSERT INTO phases VALUES (?,?,?,?)");
    for (auto n = resume("SELECT count(*) FROM phases WHERE job = ?"); n < recording.phases.size(); ++n)
        insert.with(id, n, recording.phases[n].time, recording.phases[n].phase).next();

    insert = database.prepare("INSERT INTO sources VALUES (?,?,?,?)");
    for (auto n = resume("SELECT count(*) FROM sources WHERE job = ?"); n < recording.sources.size(); ++n)
        insert.with(id, n, recording.sources[n].path.string(), recording.sources[n].text).next();
}

void readSeries(Database& database, Recording& recording)
{
    const auto id = recording.job.id;
    std::int64_t skipped = 0;
    std::string text;

    auto query = database.prepare("SELECT * FROM dispatches WHERE job = ? ORDER BY n");
    query.with(id);
    for (DispatchGroup group;
         std::apply([&](auto&... rest) { return query.next(group.longest.job, skipped, text, rest...); },
                    dispatchColumns(group));) {
        group.longest.piece.kernel = text;
        recording.dispatches.items.push_back(group);
    }

    query = database.prepare("SELECT * FROM samples WHERE job = ? ORDER BY n");
    query.with(id);
    double setting = 0;
    double percent = 0;
    for (Sample sample;
         std::apply([&](auto&... rest) { return query.next(skipped, skipped, setting, percent, rest...); },
                    sampleColumns(sample));) {
        sample.setting = setting > 0 ? Cap::nearest(setting) : Cap::automatic();
        sample.inForce.cap = Cap::nearest(percent);
        recording.samples.items.push_back(sample);
    }

    query = database.prepare("SELECT time, phase FROM phases WHERE job = ? ORDER BY n");
    query.with(id);
    for (PhaseChange change; query.next(change.time, change.phase);)
        recording.phases.push_back(change);

    query = database.prepare("SELECT path, text FROM sources WHERE job = ? ORDER BY n");
    query.with(id);
    for (std::optional<std::string> contents; query.next(text, contents);)
        recording.sources.push_back({text, contents});
}

} // namespace

void prepare(Database& database, const fs::path& path)
{
    const auto version = [&] { return database.number("PRAGMA user_version").value(); };
    const auto found = version();
    if (found > schemaVersion)
        throw Error(ExitStatus::RunFailed,
                    "{} is from a newer GPU Leash (schema {}, and this one knows {}); upgrade, or move the file away",
                    path.string(), found, schemaVersion);

    // A rollback journal, unlike a write-ahead log, lets a full disk be read. Without spilling, nothing reaches the
    // file before the oldest jobs have made room.
    database.exec("PRAGMA journal_mode = TRUNCATE; PRAGMA cache_spill = OFF; PRAGMA foreign_keys = ON");
    if (found == schemaVersion)
        return;
    database.exec("PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE");
    if (database.number("SELECT count(*) FROM sqlite_schema") == 0)
        database.exec(schema);
    else if (version() != schemaVersion)
        throw SQLite::Exception("it is not a history", SQLITE_NOTADB);
    database.exec("COMMIT");
}

void write(Database& database, const Recording& recording)
{
    const auto& job = recording.job;
    const auto& dispatches = recording.dispatches;
    // Another job can only have had this id if the spool lost count.
    database.run("DELETE FROM jobs WHERE id = ? AND started != ?", job.id, startOf(job));
    if (database.number("SELECT dispatch_stride != ? FROM jobs WHERE id = ?", dispatches.stride, job.id) == 1)
        database.run("DELETE FROM dispatches WHERE job = ?", job.id);
    if (database.number("SELECT sample_stride != ? FROM jobs WHERE id = ?", recording.samples.stride, job.id) == 1)
        database.run("DELETE FROM samples WHERE job = ?", job.id);

    database.run("INSERT OR IGNORE INTO jobs (id, started, request) VALUES (?,?,?)", job.id, startOf(job),
                 Blob{encodeRequest(job.request)});
    database.run("UPDATE jobs SET (coverage, length, dispatches, busy, lost, dispatch_stride, sample_stride, output, "
                 "slice, on_cpu) = (?,?,?,?,?,?,?,?,?,?) WHERE id = ?",
                 job.coverage, job.length, job.dispatches, job.busy, job.lost, dispatches.stride,
                 recording.samples.stride, recording.output, recording.slice, recording.isOnCpu, job.id);
    if (job.report)
        writeReport(database, job);
    writeSeries(database, recording);
}

void writeReport(Database& database, const PastJob& job)
{
    database.run("UPDATE jobs SET report = ?, words = ? WHERE id = ?", Blob{pack(job.report.value())}, wordsOf(job),
                 job.id);
}

std::optional<PastJob> readJob(Database& database, JobId id)
{
    return nextJob(
        database
            .prepare("SELECT id, started, request, report, coverage, length, dispatches, busy, lost FROM jobs "
                     "WHERE id = ?")
            .with(id));
}

std::optional<Recording> read(Database& database, JobId id)
{
    auto job = readJob(database, id);
    if (!job)
        return std::nullopt;
    Recording recording{std::move(*job)};
    database.prepare("SELECT dispatch_stride, sample_stride, output, slice, on_cpu FROM jobs WHERE id = ?")
        .with(id)
        .next(recording.dispatches.stride, recording.samples.stride, recording.output, recording.slice,
              recording.isOnCpu);
    readSeries(database, recording);
    return recording;
}

std::vector<PastJob> list(Database& database, std::string_view filter, std::size_t most)
{
    auto query =
        database.prepare("SELECT id, started, request, report, coverage, length, dispatches, busy, lost FROM jobs "
                         "WHERE report NOT NULL AND instr(lower(words), lower(?)) ORDER BY id DESC LIMIT ?");
    query.with(filter, std::min<std::size_t>(most, INT64_MAX));
    std::vector<PastJob> jobs;
    while (auto job = nextJob(query))
        jobs.push_back(std::move(*job));
    return jobs;
}

} // namespace leash::history::tables
