#include "core/cap/board/Board.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/base/Lease.h"
#include "core/cap/board/BoardLayout.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace leash {

namespace {

static_assert(std::atomic<Cap>::is_always_lock_free && std::atomic<JobId>::is_always_lock_free);

/// Whoever has the board open holds this byte, shared.
constexpr std::size_t presence = writerCount + Board::lentCount;

/// The claim to a seat holds one of these too.
constexpr std::size_t supervision = presence + 1;

Error noRoom()
{
    return {ExitStatus::RunFailed, "too many processes are on the leash at once"};
}

} // namespace

Board::Board()
    : Board(folders::runtime(), CapSettings(folders::config() / "caps.json"))
{
}

Board::Board(const fs::path& folder, CapSettings settings)
    : m_path(folder / fmt::format("board-{}", Layout::version))
    , m_settings(std::move(settings))
{
    if (map())
        return;
    const auto turn = takeLease(m_path.string() + ".lock");
    if (map())
        return;
    // Those who have it mapped would go on without us, under a cap of their own.
    if (!isHeldByOthers(m_file, presence) && fs::remove(m_path) && map())
        return;
    throw Error(ExitStatus::RunFailed, "{} is damaged, and still in use; close the window and kill the running jobs",
                m_path.string());
}

bool Board::map()
{
    m_file = FileDescriptor::open(m_path, O_RDWR | O_CREAT | O_NOFOLLOW);
    struct stat status{};
    if (fstat(m_file.number(), &status) != 0
        || (status.st_size == 0 && ftruncate(m_file.number(), sizeof(Layout)) != 0))
        throw systemError(fmt::format("cannot create {}", m_path.string()));
    if (status.st_size != 0 && status.st_size != sizeof(Layout))
        return false;
    void* memory = mmap(nullptr, sizeof(Layout), PROT_READ | PROT_WRITE, MAP_SHARED, m_file.number(), 0);
    if (memory == MAP_FAILED)
        throw systemError(fmt::format("cannot map {}", m_path.string()));
    const auto unmap = [](Layout* layout) { munmap(layout, sizeof(Layout)); };
    std::unique_ptr<Layout, decltype(unmap)> mapping(m_layout = static_cast<Layout*>(memory));

    // What anybody may read before it has been claimed.
    reserve(m_layout, offsetof(Layout, devices));
    reserve(&m_layout->seats, sizeof m_layout->seats);
    for (const auto& ring : m_layout->dispatches)
        reserve(&ring, sizeof(std::uint64_t));

    if (!isSound())
        return false;
    tryLock(m_file, presence, F_RDLCK);
    m_layout = mapping.release();
    return true;
}

bool Board::isSound() const
{
    const std::size_t inUse = m_layout->devicesInUse;
    const auto named = m_layout->keys.load().count;
    if (m_layout->unwritten != decltype(Layout::unwritten){} || named > deviceCount || inUse > named)
        return false;
    for (std::size_t device = 0; device < inUse; ++device) {
        if (const auto percent = cap(device).percent(); !(percent >= 1 && percent <= 100))
            return false;
    }
    return true;
}

/// The file is sparse, and touching a part for which the disk has no room would be the end of the process.
void Board::reserve(const void* part, std::size_t bytes) const
{
    const auto offset = static_cast<const char*>(part) - reinterpret_cast<const char*>(m_layout);
    if (TEMP_FAILURE_RETRY(fallocate(m_file.number(), 0, offset, static_cast<off_t>(bytes))) != 0
        && errno != EOPNOTSUPP)
        throw systemError(fmt::format("cannot make room in {}", m_path.string()));
}

Board::~Board()
{
    munmap(m_layout, sizeof(Layout));
}

std::optional<Board::SeatClaim> Board::claimSeat(JobId job, Cap cap)
{
    // The job's worker would look for its seat on a new board.
    if (struct stat status{}; fstat(m_file.number(), &status) == 0 && status.st_nlink == 0)
        throw Error(ExitStatus::RunFailed, "{} has been removed; start GPU Leash again", m_path.string());
    auto file = reopened(m_file);
    for (std::size_t index = 0; index < seatCount; ++index) {
        if (!tryLock(file, index, F_WRLCK))
            continue;
        auto& claimed = seat(index);
        reserve(&dispatches(index), sizeof(Dispatches));
        supervisorOf(claimed) = 0;
        claimed.job = JobId{};
        claimed.cap = cap;
        claimed.paused = false;
        claimed.cancelled = false;
        claimed.status.update(0, [](JobStatus& status) { status = {}; });
        tryLock(file, supervision + index, F_RDLCK);
        claimed.job = job;
        m_layout->lastArrival = Clock::now();
        tryLock(file, index, F_RDLCK);
        return SeatClaim{index, std::move(file)};
    }
    return std::nullopt;
}

Board::SeatClaim Board::shareSeat(JobId job, Cap cap)
{
    for (std::size_t index = 0; index < seatCount; ++index) {
        if (seat(index).job != job)
            continue;
        auto file = reopened(m_file);
        if (tryLock(file, index, F_RDLCK) && seat(index).job == job)
            return SeatClaim{index, std::move(file)};
    }
    auto claim = claimSeat(job, cap);
    return claim ? std::move(*claim) : throw noRoom();
}

Board::WriterClaim Board::claimWriter()
{
    auto file = reopened(m_file);
    for (auto writer = seatCount; writer < writerCount; ++writer) {
        if (!tryLock(file, writer, F_WRLCK))
            continue;
        reserve(&dispatches(writer), sizeof(Dispatches));
        owner(writer).job = JobId{};
        owner(writer).pid = getpid();
        m_layout->lastArrival = Clock::now();
        return WriterClaim{writer, std::move(file)};
    }
    throw noRoom();
}

Board::SharedAccount& Board::account(std::size_t seat, std::size_t device) const
{
    auto& shared = m_layout->accounts.at(seat).at(device);
    reserve(&shared, sizeof shared);
    return shared;
}

KernelCounts& Board::counts(std::size_t seat) const
{
    auto& shared = m_layout->counts.at(seat);
    reserve(&shared, sizeof shared);
    return shared;
}

Owner& Board::owner(std::size_t writer) const
{
    return m_layout->owners.at(writer);
}

const std::atomic<Instant>& Board::lastArrival() const
{
    return m_layout->lastArrival;
}

std::map<int, JobId> Board::processes() const
{
    std::map<int, JobId> jobs;
    for (std::size_t writer = 0; writer < writerCount; ++writer) {
        const bool isSeat = writer < seatCount;
        const JobId job = isSeat ? seat(writer).job : owner(writer).job;
        if (job == JobId{} || !isTaken(writer))
            continue;
        if (const int pid = isSeat ? seat(writer).status.load().pid : owner(writer).pid.load(); pid > 0)
            jobs.emplace(pid, job);
    }
    return jobs;
}

Board::Dispatches& Board::dispatches(std::size_t writer) const
{
    return m_layout->dispatches.at(writer);
}

Seat& Board::seat(std::size_t index) const
{
    return m_layout->seats.at(index);
}

bool Board::isTaken(std::size_t seat) const
{
    return isHeldByOthers(m_file, seat);
}

bool Board::isSupervised(std::size_t seat) const
{
    return isHeldByOthers(m_file, supervision + seat);
}

std::atomic<int>& Board::supervisorOf(const Seat& place) const
{
    return m_layout->supervisors.at(&place - m_layout->seats.data());
}

Seat* Board::seatOf(JobId job) const
{
    for (std::size_t index = 0; index < seatCount; ++index) {
        if (seat(index).job == job && isTaken(index))
            return &seat(index);
    }
    return nullptr;
}

} // namespace leash
