#include "core/board/Board.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/base/Lease.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace leash {

/// A file of zeroes is an empty board. Nothing in it has a lock, since any process can be stopped at any instant.
struct Board::Layout {
    /// In the file's name, so that programs of different versions never read each other's bytes.
    static constexpr int version = 6;

    struct Keys {
        std::size_t count = 0;
        std::array<FixedText<160>, deviceCount> keys;

        std::optional<std::size_t> find(const std::string& key) const
        {
            FixedText<160> stored;
            stored = key;
            for (std::size_t device = 0; device < count; ++device) {
                if (keys.at(device).str() == stored.str())
                    return device;
            }
            return std::nullopt;
        }
    };

    struct Device {
        std::atomic<std::uint64_t> keeping; // milliseconds of its last renewal × seatCount + its seat
        SharedLedger ledger;
    };

    std::array<std::uint64_t, 8> unwritten; // so anything but zeroes here is damage
    std::atomic<std::size_t> devicesInUse;  // those of `keys` whose ledgers have been opened
    std::atomic<Instant> lastArrival;
    std::array<std::atomic<int>, seatCount> supervisors;
    std::array<Owner, writerCount> owners;
    SharedValue<Keys, lentCount> keys;
    std::array<Device, deviceCount> devices;
    std::array<Seat, seatCount> seats;
    std::array<Dispatches, writerCount> dispatches;
};

namespace {

static_assert(std::atomic<Cap>::is_always_lock_free && std::atomic<JobId>::is_always_lock_free);

/// Whoever has the board open holds this byte, shared.
constexpr std::size_t presence = writerCount + Board::lentCount;

/// Seats and writers are held by locking the byte of their number.
struct flock byteLock(std::size_t number, short type)
{
    return {.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(number), .l_len = 1};
}

bool tryLock(const FileDescriptor& file, std::size_t number, short type)
{
    auto range = byteLock(number, type);
    return fcntl(file.number(), F_OFD_SETLK, &range) == 0;
}

bool isHeldByOthers(const FileDescriptor& file, std::size_t number)
{
    auto range = byteLock(number, F_WRLCK);
    return fcntl(file.number(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/// Of the file that is mapped, even if its name has gone. Locks belong to an opening, so each claim needs its own.
FileDescriptor reopened(const FileDescriptor& file)
{
    return FileDescriptor::open(fmt::format("/proc/thread-self/fd/{}", file.number()), O_RDWR);
}

/// One of the lent numbers, counted from zero.
Board::WriterClaim borrowNumber(const FileDescriptor& board)
{
    auto file = reopened(board);
    for (std::size_t number = 0; number < Board::lentCount; ++number) {
        if (tryLock(file, writerCount + number, F_WRLCK))
            return {number, std::move(file)};
    }
    throw Error(ExitStatus::RunFailed, "too many processes are changing caps at once; try again");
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
    for (const auto& place : m_layout->seats)
        reserve(&place, offsetof(Seat, debts) + sizeof(std::uint64_t));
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
        reserve(&claimed, sizeof claimed);
        reserve(&dispatches(index), sizeof(Dispatches));
        supervisorOf(claimed) = 0;
        claimed.job = JobId{};
        claimed.cap = cap;
        claimed.paused = false;
        claimed.cancelled = false;
        claimed.status.update(0, [](JobStatus& status) { status = {}; });
        claimed.debts.update(index, [](Seat::Debts& debts) { debts = {}; });
        claimed.job = job;
        m_layout->lastArrival = Clock::now();
        tryLock(file, index, F_RDLCK);
        return SeatClaim{index, std::move(file)};
    }
    return std::nullopt;
}

std::optional<Board::SeatClaim> Board::shareSeat(JobId job, Cap cap)
{
    for (std::size_t index = 0; index < seatCount; ++index) {
        if (seat(index).job != job)
            continue;
        auto file = reopened(m_file);
        if (tryLock(file, index, F_RDLCK) && seat(index).job == job)
            return SeatClaim{index, std::move(file)};
    }
    return claimSeat(job, cap);
}

std::optional<Board::WriterClaim> Board::claimWriter()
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
    return std::nullopt;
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

std::size_t Board::addDevice(const std::string& key)
{
    if (const auto known = findDevice(key))
        return *known;
    m_layout->keys.update(borrowNumber(m_file).writer, [&](Layout::Keys& all) {
        if (all.find(key))
            return;
        if (all.count == deviceCount)
            throw Error(ExitStatus::RunFailed, "no more than {} devices can be used", deviceCount);
        all.keys.at(all.count++) = key;
    });
    openLedgers();
    ringAll();
    return findDevice(key).value();
}

/// Finishes the adding of devices, whoever began it. One who has just stored a setting does this before applying it to
/// all, so that no device can come into use later with what was stored before.
void Board::openLedgers()
{
    const auto all = m_layout->keys.load();
    for (std::size_t device = m_layout->devicesInUse; device < all.count; ++device) {
        reserve(&m_layout->devices.at(device), sizeof(Layout::Device));
        changeLedger(device, [&, first = ledgerOf(all.keys.at(device).str())](Ledger& value) {
            if (m_layout->devicesInUse == device)
                value = first;
        });
        auto before = device;
        m_layout->devicesInUse.compare_exchange_strong(before, device + 1);
    }
}

std::optional<std::size_t> Board::findDevice(const std::string& key) const
{
    const auto device = m_layout->keys.load().find(key);
    return device && *device < m_layout->devicesInUse ? device : std::nullopt;
}

std::size_t Board::devicesInUse() const
{
    return m_layout->devicesInUse;
}

std::string Board::keyOf(std::size_t device) const
{
    return m_layout->keys.load().keys.at(device).str();
}

Ledger Board::ledgerOf(const std::string& deviceKey) const
{
    if (const auto device = findDevice(deviceKey))
        return ledger(*device).load();
    Ledger first;
    first.setCap(Clock::now(), m_settings.capOf(deviceKey));
    first.setLimits(Clock::now(), m_settings.limitsOf(deviceKey));
    return first;
}

void Board::applyCap(const std::optional<std::string>& deviceKey, Cap cap)
{
    if (deviceKey)
        addDevice(*deviceKey);
    openLedgers();
    for (std::size_t device = 0; device < m_layout->devicesInUse; ++device) {
        if (!deviceKey || findDevice(*deviceKey) == device)
            changeLedger(device, [&](Ledger& value) { value.setCap(Clock::now(), cap); });
    }
    ringAll();
}

void Board::changeLimits(const std::optional<std::string>& deviceKey, const CapSettings::LimitsChange& change)
{
    m_settings.changeLimits(deviceKey, change);
    openLedgers();
    for (std::size_t device = 0; device < m_layout->devicesInUse; ++device) {
        const auto limits = m_settings.limitsOf(keyOf(device));
        changeLedger(device, [&](Ledger& value) { value.setLimits(Clock::now(), limits); });
    }
    ringAll();
}

bool Board::needsKeeper(std::size_t index, std::size_t device) const
{
    const auto value = ledger(device).load();
    return seat(index).cap.load().isAuto() || value.cap().isAuto() || value.limits().hasCeiling();
}

bool Board::needsKeeper(std::size_t index) const
{
    for (std::size_t device = 0; device < devicesInUse(); ++device) {
        if (needsKeeper(index, device))
            return true;
    }
    return false;
}

bool Board::takeKeeping(std::size_t index, std::size_t device) const
{
    constexpr std::uint64_t lapse = 1s / 1ms;
    const std::uint64_t now = Clock::now().time_since_epoch() / 1ms;
    auto& keeping = m_layout->devices.at(device).keeping;
    auto last = keeping.load();
    return (last % seatCount == index || now > last / seatCount + lapse)
        && keeping.compare_exchange_strong(last, now * seatCount + index);
}

void Board::ringAll() const
{
    for (auto& place : m_layout->seats) {
        if (place.job != JobId{})
            place.bell.ring();
    }
}

void Board::setCap(const std::optional<std::string>& deviceKey, Cap cap)
{
    // Stored first, so that a device that joins the board in between starts under the new cap.
    try {
        m_settings.store(deviceKey, cap);
    } catch (const Error& error) {
        if (error.status() == ExitStatus::BadInput)
            throw;
        // A full disk must not keep anybody from reining a job in.
        applyCap(deviceKey, cap);
        throw Error(error.status(), "{}; running jobs have the new cap, but it has not been stored", error.what());
    }
    applyCap(deviceKey, cap);
}

Board::SharedLedger& Board::ledger(std::size_t device) const
{
    return m_layout->devices.at(device).ledger;
}

void Board::changeLedger(std::size_t device, const std::function<void(Ledger&)>& change) const
{
    ledger(device).update(writerCount + borrowNumber(m_file).writer, std::cref(change));
}

} // namespace leash
