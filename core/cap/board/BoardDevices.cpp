#include "core/cap/board/BoardLayout.h"

namespace leash {
namespace {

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
            place.wakeSignal.notify();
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
