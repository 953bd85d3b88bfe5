#include "core/board/Board.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace leash {

/// A file of zeroes is an empty board.
struct Board::Layout {
    /// In the file's name, so that programs of different versions never read each other's bytes.
    static constexpr int version = 4;

    struct Device {
        FixedText<160> key;
        SharedLedger ledger;
    };

    std::atomic<std::size_t> devicesInUse;
    std::atomic<Instant> lastArrival;
    std::array<Device, deviceCount> devices;
    std::array<Seat, seatCount> seats;
    std::array<Owner, writerCount> owners;
    std::array<Dispatches, writerCount> dispatches;
};

namespace {

static_assert(std::atomic<Cap>::is_always_lock_free && std::atomic<JobId>::is_always_lock_free);

/// Seats and writers are held by locking the byte of their number. After those come the keepers of devices.
struct flock byteLock(std::size_t number, short type)
{
    return {.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(number), .l_len = 1};
}

bool tryLock(const FileDescriptor& file, std::size_t number, short type)
{
    auto range = byteLock(number, type);
    return fcntl(file.number(), F_OFD_SETLK, &range) == 0;
}

} // namespace

Board::Board()
    : Board(folders::runtime(), CapSettings(folders::config() / "caps.json"))
{
}

Board::Board(const fs::path& folder, CapSettings settings)
    : m_path(folder / fmt::format("board-{}", Layout::version))
    , m_settings(std::move(settings))
    , m_file(FileDescriptor::open(m_path, O_RDWR | O_CREAT | O_NOFOLLOW))
{
    const auto size = fs::file_size(m_path);
    if (size != 0 && size != sizeof(Layout))
        throw Error(ExitStatus::RunFailed, "{} is damaged; end all jobs and remove it", m_path.string());
    if (size == 0 && ftruncate(m_file.number(), sizeof(Layout)) != 0)
        throw systemError(fmt::format("cannot create {}", m_path.string()));
    void* memory = mmap(nullptr, sizeof(Layout), PROT_READ | PROT_WRITE, MAP_SHARED, m_file.number(), 0);
    if (memory == MAP_FAILED)
        throw systemError(fmt::format("cannot map {}", m_path.string()));
    m_layout = static_cast<Layout*>(memory);
}

Board::~Board()
{
    munmap(m_layout, sizeof(Layout));
}

std::optional<Board::SeatClaim> Board::claimSeat(JobId job, Cap cap)
{
    auto file = FileDescriptor::open(m_path, O_RDWR);
    for (std::size_t index = 0; index < seatCount; ++index) {
        if (!tryLock(file, index, F_WRLCK))
            continue;
        auto& claimed = seat(index);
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
        auto file = FileDescriptor::open(m_path, O_RDWR);
        if (tryLock(file, index, F_RDLCK) && seat(index).job == job)
            return SeatClaim{index, std::move(file)};
    }
    return claimSeat(job, cap);
}

std::optional<Board::WriterClaim> Board::claimWriter()
{
    auto file = FileDescriptor::open(m_path, O_RDWR);
    for (auto writer = seatCount; writer < writerCount; ++writer) {
        if (!tryLock(file, writer, F_WRLCK))
            continue;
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
    auto range = byteLock(seat, F_WRLCK);
    return fcntl(m_file.number(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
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
    const auto guard = lock();
    if (const auto known = findDevice(key))
        return *known;

    const std::size_t device = m_layout->devicesInUse;
    if (device == deviceCount)
        throw Error(ExitStatus::RunFailed, "no more than {} devices can be used", deviceCount);
    m_layout->devices.at(device).key = key;
    ledger(device).update(writerCount, [first = ledgerOf(key)](Ledger& value) { value = first; });
    ++m_layout->devicesInUse;
    ringAll();
    return device;
}

std::optional<std::size_t> Board::findDevice(const std::string& key) const
{
    decltype(Layout::Device::key) stored;
    stored = key;
    for (std::size_t device = 0; device < m_layout->devicesInUse; ++device) {
        if (m_layout->devices.at(device).key.str() == stored.str())
            return device;
    }
    return std::nullopt;
}

std::size_t Board::devicesInUse() const
{
    return m_layout->devicesInUse;
}

std::string Board::keyOf(std::size_t device) const
{
    return m_layout->devices.at(device).key.str();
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
    const auto guard = lock();
    for (std::size_t device = 0; device < m_layout->devicesInUse; ++device) {
        if (!deviceKey || findDevice(*deviceKey) == device)
            ledger(device).update(writerCount, [&](Ledger& value) { value.setCap(Clock::now(), cap); });
    }
    ringAll();
}

void Board::changeLimits(const std::optional<std::string>& deviceKey, const CapSettings::LimitsChange& change)
{
    m_settings.changeLimits(deviceKey, change);
    const auto guard = lock();
    for (std::size_t device = 0; device < m_layout->devicesInUse; ++device) {
        const auto limits = m_settings.limitsOf(keyOf(device));
        ledger(device).update(writerCount, [&](Ledger& value) { value.setLimits(Clock::now(), limits); });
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

std::optional<FileDescriptor> Board::claimKeeping(std::size_t device) const
{
    auto file = FileDescriptor::open(m_path, O_RDWR);
    return tryLock(file, writerCount + device, F_WRLCK) ? std::optional(std::move(file)) : std::nullopt;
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
    m_settings.store(deviceKey, cap);
    applyCap(deviceKey, cap);
}

Board::SharedLedger& Board::ledger(std::size_t device) const
{
    return m_layout->devices.at(device).ledger;
}

FileDescriptor Board::lock() const
{
    return lockFile(m_path.string() + ".lock");
}

} // namespace leash
