#include "core/history/store/History.h"

#include "core/base/Folders.h"
#include "core/history/store/RecorderLink.h"
#include "core/history/store/Tables.h"
#include "core/jobs/queue/Jobs.h"

#include <fmt/chrono.h>

#include <set>
#include <sqlite3.h>
#include <sys/stat.h>
#include <thread>

namespace leash::history {
namespace {

/// A recorder that takes longer than this over its last write has been stopped.
constexpr Duration patienceForRecorders = 10s;

constexpr std::string_view setAsidePrefix = "history-damaged-";

/// What SQLite has said, with the file's name.
struct DatabaseError : Error {
    DatabaseError(const fs::path& path, const SQLite::Exception& cause)
        : Error(ExitStatus::RunFailed, "cannot {} {}: {}", cause.getErrorCode() == SQLITE_CANTOPEN ? "open" : "use",
                path.string(), cause.what())
        , code(cause.getErrorCode())
    {
    }

    int code;
};

Error noSuchJob(JobId id)
{
    return badInput("there is no job {} in the history; `gpuleash history` lists them", numberOf(id));
}

void forget(Database& database, JobId id)
{
    database.run("DELETE FROM jobs WHERE id = ?", id);
    database.run("INSERT OR IGNORE INTO forgotten VALUES (?)", id);
}

void makeRoom(Database& database, SizeLimit limit)
{
    const auto bytesInUse = [&] {
        return static_cast<std::uint64_t>(
            database.number("PRAGMA page_size").value()
            * (database.number("PRAGMA page_count").value() - database.number("PRAGMA freelist_count").value()));
    };
    while (bytesInUse() > limit.bytes) {
        auto oldest = database.number("SELECT id FROM jobs WHERE report NOT NULL ORDER BY id LIMIT 1");
        oldest = oldest ? oldest : database.number("SELECT min(id) FROM jobs");
        if (!oldest)
            return;
        forget(database, static_cast<JobId>(*oldest));
    }
}

std::set<JobId> idsIn(Database& database, const char* sql)
{
    std::set<JobId> ids;
    auto query = database.prepare(sql);
    for (JobId id{}; query.next(id);)
        ids.insert(id);
    return ids;
}

/// Nothing if the job is alive.
std::optional<PastJob> endOf(const Spool& spool, JobId id, std::optional<PastJob> known)
{
    // In the order that jobs move, so that one on the move is not missed.
    const bool isRunning = spool.find(Stage::Running, id).has_value();
    const auto record = spool.find(Stage::Ended, id);
    if (!record && (isRunning || !known))
        return std::nullopt;
    const auto report = record && record->report
        ? *record->report
        : Report::ofFailure(ExitStatus::RunFailed, "how the job ended is not known");
    if (!known) {
        std::error_code ignored;
        const auto ended =
            std::chrono::file_clock::to_sys(fs::last_write_time(spool.pathOf(Stage::Ended, id), ignored));
        known = {.id = id, .started = ended - report.wall, .request = record->request};
    }
    known->report = report;
    return known;
}

} // namespace

History::History()
    : m_path(folders::state() / "history.sqlite3")
{
}

std::vector<PastJob> History::list(std::string_view filter, std::size_t most) const
{
    std::vector<PastJob> jobs;
    transact("BEGIN", [&](Database& database) { jobs = tables::list(database, filter, most); });
    return jobs;
}

Recording History::load(JobId id) const
{
    std::optional<Recording> recording;
    transact("BEGIN", [&](Database& database) { recording = tables::read(database, id); });
    if (!recording)
        throw noSuchJob(id);
    if (!recording->job.report)
        throw badInput("job {0} has not ended; `gpuleash wait {0}` waits for it", numberOf(id));
    return std::move(*recording);
}

void History::save(const Recording& recording, SizeLimit limit) const
{
    change(limit, [&](Database& database) { tables::write(database, recording); });
}

void History::catchUp(const Spool& spool) const
{
    const auto ended = spool.list(Stage::Ended);
    const auto isSettled = [](Database& database, JobId id) {
        const auto hasReport = database.number("SELECT report NOT NULL FROM jobs WHERE id = ?", id);
        return hasReport ? *hasReport == 1 : database.number("SELECT id FROM forgotten WHERE id = ?", id).has_value();
    };

    // Nearly always there is nothing to do, and finding that out should not need a lock for writing.
    std::set<JobId> open;
    transact("BEGIN", [&](Database& database) {
        open = idsIn(database, "SELECT id FROM jobs WHERE report IS NULL");
        for (const auto& record : ended) {
            if (!isSettled(database, record.id))
                open.insert(record.id);
        }
    });
    std::erase_if(open, RecorderLink::isAlive);
    if (open.empty())
        return;

    change(SizeLimit::load(), [&](Database& database) {
        for (const auto id : open) {
            const auto known = tables::readJob(database, id);
            const auto job = isSettled(database, id) ? std::nullopt : endOf(spool, id, known);
            if (job && known)
                tables::writeReport(database, *job);
            else if (job)
                tables::write(database, {*job});
        }
    });
}

void History::remove(const std::vector<JobId>& ids) const
{
    shrink(SizeLimit::load(), [&](Database& database) {
        for (const auto id : std::set(ids.begin(), ids.end())) {
            if (!database.number("SELECT id FROM jobs WHERE id = ? AND report NOT NULL", id))
                throw noSuchJob(id);
            forget(database, id);
        }
    });
}

void History::clear() const
{
    shrink(SizeLimit::load(), [](Database& database) {
        for (const auto id : idsIn(database, "SELECT id FROM jobs WHERE report NOT NULL"))
            forget(database, id);
    });
}

void History::setLimit(SizeLimit limit) const
{
    limit.store();
    shrink(limit, [](Database&) {});
}

std::uint64_t History::size() const
{
    std::error_code missing;
    const auto bytes = fs::file_size(m_path, missing);
    return missing ? 0 : bytes;
}

void History::refresh()
{
    try {
        Board board;
        Jobs jobs(board);
        jobs.advance();
        const auto deadline = Clock::now() + patienceForRecorders;
        for (const auto& record : jobs.spool().list(Stage::Ended)) {
            while (RecorderLink::isAlive(record.id) && Clock::now() < deadline)
                std::this_thread::sleep_for(2ms);
        }
        catchUp(jobs.spool());
    } catch (const std::runtime_error& error) {
        m_whyStale = error.what();
    }
}

std::vector<std::string> History::notices() const
{
    std::vector<std::string> notices;
    if (m_whyStale)
        notices.push_back("the latest jobs may be missing: " + *m_whyStale);
    for (const fs::path& file : fs::directory_iterator(m_path.parent_path())) {
        if (file.filename().string().starts_with(setAsidePrefix) && file.extension() == m_path.extension())
            notices.push_back(
                fmt::format("a damaged history was set aside as {}; remove it to end this message", file.string()));
    }
    return notices;
}

void History::transact(const char* begin, const Work& work) const
{
    const auto attempt = [&] {
        // Not with open(): closing any descriptor of the file would drop the locks of our other connections to it.
        mknod(m_path.c_str(), S_IFREG | 0600, 0);
        try {
            Database database(m_path);
            tables::prepare(database, m_path);
            database.exec(begin);
            work(database);
            database.exec("COMMIT");
        } catch (const SQLite::Exception& cause) {
            throw DatabaseError(m_path, cause);
        }
    };
    const auto isSound = [&] {
        try {
            attempt();
            return true;
        } catch (const DatabaseError& error) {
            if (error.code != SQLITE_CORRUPT && error.code != SQLITE_NOTADB)
                throw;
            return false;
        }
    };
    if (isSound())
        return;
    // Somebody else may have set the file aside by now, and the new one must not follow it.
    const auto guard = lockFile(folders::runtime() / "history.lock");
    if (isSound())
        return;
    setAside();
    attempt();
}

void History::shrink(SizeLimit limit, const Work& work) const
{
    try {
        change(limit, work);
    } catch (const DatabaseError& error) {
        if (error.code != SQLITE_FULL)
            throw;
        // A power cut in the next moment could then damage the file, so this is not the usual way.
        change(limit, work, "PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE");
    }
}

void History::change(SizeLimit limit, const Work& work, const char* begin) const
{
    transact(begin, [&](Database& database) {
        work(database);
        // The spool keeps far fewer jobs than this.
        database.run(
            "DELETE FROM forgotten WHERE id < (SELECT id FROM forgotten ORDER BY id DESC LIMIT 1 OFFSET 2000)");
        makeRoom(database, limit);
    });
}

void History::setAside() const
{
    const auto now = std::time(nullptr);
    std::tm local{};
    const auto stem = fmt::format("{}{:%Y%m%d-%H%M%S}", setAsidePrefix, *localtime_r(&now, &local));
    auto target = m_path.parent_path() / (stem + ".sqlite3");
    for (int number = 2; fs::exists(target); ++number)
        target.replace_filename(fmt::format("{}-{}.sqlite3", stem, number));
    fs::rename(m_path, target);
}

} // namespace leash::history
