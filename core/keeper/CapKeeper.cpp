#include "core/keeper/CapKeeper.h"

#include "core/board/DispatchFeed.h"
#include "core/telemetry/Telemetry.h"
#include "core/throttle/Ceilings.h"
#include "core/throttle/SpotCheckFilter.h"

#include <fmt/format.h>

#include <csignal>
#include <utility>

namespace leash {
namespace {

constexpr Duration keepPeriod = 100ms;

/// A job that has taken no turn for this long leaves the device to the keepers of other jobs, or to sleep.
constexpr Duration longestAbsence = 10s;

bool isSameWork(const DispatchRecord& one, const DispatchRecord& other)
{
    return one.job == other.job && one.piece == other.piece;
}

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
        m_records = m_feed.read();
        for (const auto& sample : m_telemetry.sample(Clock::now(), keys))
            publish(m_board.findDevice(sample.card.key()).value(), sample.reading);
    }

private:
    struct Charge {
        Ceilings ceilings;
        SpotCheckFilter spotChecks;
        DispatchRecord last;
    };

    bool takeCharge(std::size_t device)
    {
        const auto ledger = m_board.ledger(device).load();
        if (!m_board.needsKeeper(m_seat, device) || Clock::now() - ledger.lastTurnOf(m_seat) > longestAbsence
            || !m_board.takeKeeping(m_seat, device))
            m_charges.erase(device);
        else
            m_charges.try_emplace(device, Charge{Ceilings(ledger.ceiling())});
        return m_charges.contains(device);
    }

    std::optional<double> othersOf(Instant now, std::size_t device, const Reading& reading, bool isYielding)
    {
        const auto counted = reading.othersPercent ? std::optional(*reading.othersPercent / 100) : std::nullopt;
        if (!counted || !reading.areLoadsSampled || !reading.busyPercent)
            return counted;
        auto& charge = m_charges.at(device);
        for (const auto& record : m_records) {
            if (record.device == device)
                charge.spotChecks.noteDispatch({record.span.end - record.charged, record.span.end},
                                               isSameWork(record, std::exchange(charge.last, record)));
        }
        const bool hasCompany = std::ranges::any_of(reading.processes, [](const ProcessUse& use) { return !use.job; });
        return charge.spotChecks.update(now, {*counted, *reading.busyPercent / 100, hasCompany, isYielding});
    }

    void publish(std::size_t device, const Reading& reading)
    {
        const auto now = Clock::now();
        const auto current = m_board.ledger(device).load();
        const auto ceiling = m_charges.at(device).ceilings.update(now, {reading.temperatureC(), reading.powerW},
                                                                  current.limits(), current.cap());
        const auto others = othersOf(now, device, reading, current.isYielding(now));
        m_board.changeLedger(device, [&](Ledger& ledger) {
            if (others)
                ledger.noteOthers(now, *others, reading.areLoadsSampled);
            ledger.setCeiling(now, ceiling);
        });
    }

    const Board& m_board;
    std::size_t m_seat;
    Telemetry m_telemetry;
    DispatchFeed m_feed{m_board};
    std::vector<DispatchRecord> m_records; // since the last step
    std::map<std::size_t, Charge> m_charges;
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

    auto& bell = m_board.seat(m_seat).bell;
    const std::stop_callback wake(stop, [&] { bell.ring(); });
    std::optional<Keeping> keeping;
    Instant due;
    for (auto rings = bell.rings(); !stop.stop_requested(); rings = bell.rings()) {
        if (!m_board.needsKeeper(m_seat)) {
            keeping.reset();
            due = {};
        } else if (Clock::now() >= due) {
            due = Clock::now() + keepPeriod;
            (keeping ? *keeping : keeping.emplace(m_board, m_seat)).step();
        }
        bell.sleep(rings, keeping ? due : Instant::max());
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "gpuleash: sensors are no longer read for the cap: {}\n", error.what());
}

} // namespace leash
