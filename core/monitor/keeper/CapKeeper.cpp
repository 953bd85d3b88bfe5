#include "core/monitor/keeper/CapKeeper.h"

#include "core/cap/ledger/Ceilings.h"
#include "core/monitor/sensors/Telemetry.h"

#include <fmt/format.h>

#include <csignal>

namespace leash {
namespace {

constexpr Duration keepPeriod = 100ms;

/// A job that has taken no turn for this long leaves the device to the keepers of other jobs, or to sleep.
constexpr Duration longestAbsence = 10s;

class Keeping {
public:
    Keeping(const Board& board, std::size_t seat)
        : m_board(board)
        , m_seat(seat)
        , m_telemetry(board)
    {
        m_telemetry.hurry();
    }

    void step()
    {
        std::set<std::string> keys;
        for (std::size_t device = 0; device < m_board.devicesInUse(); ++device) {
            if (takeCharge(device))
                keys.insert(m_board.keyOf(device));
        }
        if (keys.empty())
            return;
        for (const auto& sample : m_telemetry.sample(Clock::now(), keys))
            publish(m_board.findDevice(sample.card.key()).value(), sample.reading);
    }

private:
    bool takeCharge(std::size_t device)
    {
        const auto ledger = m_board.ledger(device).load();
        if (!m_board.needsKeeper(m_seat, device) || Clock::now() - ledger.lastTurnOf(m_seat) > longestAbsence
            || !m_board.takeKeeping(m_seat, device))
            m_charges.erase(device);
        else
            m_charges.try_emplace(device, ledger.ceiling());
        return m_charges.contains(device);
    }

    void publish(std::size_t device, const Reading& reading)
    {
        const auto now = Clock::now();
        const auto current = m_board.ledger(device).load();
        const auto ceiling =
            m_charges.at(device).update(now, {reading.temperatureC(), reading.powerW}, current.limits(), current.cap());
        m_board.changeLedger(device, [&](Ledger& ledger) {
            // Spot checks can put the whole device down to an idle compositor, or none of it to a game.
            if (reading.othersPercent && !reading.areLoadsSampled)
                ledger.noteOthers(now, *reading.othersPercent / 100);
            ledger.setCeiling(now, ceiling);
        });
    }

    const Board& m_board;
    std::size_t m_seat;
    Telemetry m_telemetry;
    std::map<std::size_t, Ceilings> m_charges; // of the devices that this keeper is in charge of
};

} // namespace

CapKeeper::CapKeeper(const Board& board, std::size_t seat)
    : m_board(board)
    , m_seat(seat)
    , m_thread([this](const std::stop_token& stop) { run(stop); })
{
}

void CapKeeper::run(const std::stop_token& stop) const
try {
    // Signals are for the thread that supervises.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);

    auto& wakeSignal = m_board.seat(m_seat).wakeSignal;
    const std::stop_callback wake(stop, [&] { wakeSignal.notify(); });
    std::optional<Keeping> keeping;
    Instant due;
    for (auto notifications = wakeSignal.notifications(); !stop.stop_requested();
         notifications = wakeSignal.notifications()) {
        if (!m_board.needsKeeper(m_seat)) {
            keeping.reset();
            due = {};
        } else if (Clock::now() >= due) {
            due = Clock::now() + keepPeriod;
            (keeping ? *keeping : keeping.emplace(m_board, m_seat)).step();
        }
        wakeSignal.sleep(notifications, keeping ? due : Instant::max());
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "gpuleash: sensors are no longer read for the cap: {}\n", error.what());
}

} // namespace leash
