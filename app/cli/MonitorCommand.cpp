#include "app/cli/Commands.h"
#include "app/cli/MonitorScreen.h"
#include "app/cli/Terminal.h"
#include "core/cap/board/DispatchFeed.h"

#include <cmath>
#include <thread>
#include <unistd.h>

namespace leash::cli {
namespace {

/// Puts the cards' readings together with what the board knows of our jobs.
class Sampler {
public:
    Sampler(const Roots& roots, Duration interval)
        : m_telemetry(m_board, roots)
        , m_interval(interval)
    {
        // Loads are differences, so even the first sample needs one before it.
        m_telemetry.sample(Clock::now());
    }

    /// Nothing if `waitUntil` returns false.
    std::optional<MonitorSample> takeAt(Instant due, const std::function<bool(Instant)>& waitUntil)
    {
        // In short waits, so that no record is overwritten during a long interval.
        do {
            if (!waitUntil(std::min(due, Clock::now() + 200ms)))
                return std::nullopt;
            std::ranges::copy(m_feed.read(), std::back_inserter(m_records));
        } while (Clock::now() < due);

        // A dispatch is published only after it ends, so the last moments are not known yet.
        const auto now = Clock::now();
        const Span window{now - 30ms - m_interval, now - 30ms};
        MonitorSample sample{formatUtc(std::chrono::system_clock::now())};
        for (auto& [card, time, reading] : m_telemetry.sample(now)) {
            nameJobs(reading, sample);
            const auto key = card.key();
            const auto ledger = ledgerOf(key, now);
            m_resets[key] += reading.reset ? 1 : 0;
            sample.cards.push_back({std::move(card), std::move(reading), sharePercent(key, window), ledger.cap(),
                                    ledger.capInForce(now), m_resets[key]});
        }
        std::erase_if(m_records, [&](const DispatchRecord& record) { return record.span.end < window.end; });
        m_jobNames = sample.jobNames;
        return sample;
    }

private:
    /// The cap of a card that no job has used comes from a file, which is not worth reading for every sample.
    Ledger ledgerOf(const std::string& key, Instant now)
    {
        auto& [ledger, due] = m_ledgers[key];
        if (now >= due || m_board.findDevice(key))
            m_ledgers[key] = {m_board.ledgerOf(key), now + 900ms};
        return ledger;
    }

    double sharePercent(const std::string& key, Span window) const
    {
        const auto device = m_board.findDevice(key);
        Duration busy{};
        for (const auto& record : m_records)
            busy += record.device == device ? chargeWithin(record, window) : 0ns;
        return std::min(std::round(1000 * toSeconds(busy) / toSeconds(m_interval)) / 10, 100.0);
    }

    void nameJobs(const Reading& reading, MonitorSample& sample)
    {
        auto jobs = reading.reset.value_or(Reset{}).jobs;
        for (const auto& process : reading.processes) {
            if (process.job)
                jobs.push_back(*process.job);
        }
        for (const auto job : jobs)
            sample.jobNames[job] = m_jobNames.contains(job) ? m_jobNames[job] : nameOfJob(job);
    }

    std::string nameOfJob(JobId job)
    try {
        return Jobs(m_board).view(job).record.request.name();
    } catch (const Error&) {
        return "no longer listed";
    }

    Board m_board;
    Telemetry m_telemetry;
    DispatchFeed m_feed{m_board};
    Duration m_interval;
    std::vector<DispatchRecord> m_records;
    std::map<std::string, std::pair<Ledger, Instant>> m_ledgers;
    std::map<std::string, unsigned> m_resets;
    std::map<JobId, std::string> m_jobNames;
};

} // namespace

ExitStatus monitor(const MonitorOptions& options)
{
    const auto interval = parseDuration(options.interval.value_or("1s"));
    if (interval < 10ms)
        throw badInput("--interval: sensors do not change that fast; give at least 10ms");
    const std::map<std::string, std::string (*)(const MonitorSample&)> formats{
        {"table", asTable}, {"json", asJson}, {"csv", asCsv}, {"prometheus", asPrometheus}};
    // Two expositions in one stream are not a valid one.
    const bool isOneShot = options.format == "prometheus" && !options.interval && !options.output;
    const auto count = options.count.value_or(isOneShot ? 1 : UINT64_MAX);
    const bool isPicture = options.format == "table" && !options.output && isatty(STDOUT_FILENO);

    Sampler sampler({options.standIns.sysfs.value_or("/sys"), options.standIns.proc.value_or("/proc")}, interval);
    const auto screen = isPicture && !options.count ? MonitorScreen::open() : nullptr;
    const auto waitUntil = [&](Instant time) {
        if (screen)
            return screen->waitUntil(time);
        std::this_thread::sleep_until(time);
        return true;
    };
    MonitorPicture picture;
    auto due = Clock::now() + std::min<Duration>(interval, 200ms);
    for (std::uint64_t taken = 0; taken != count; ++taken, due = std::max(due + interval, Clock::now())) {
        auto sample = sampler.takeAt(due, waitUntil);
        if (!sample)
            break;
        sample->needsHeading = taken == 0 || options.output;
        sample->isWide = options.wide;
        if (screen) {
            screen->show(std::move(*sample));
        } else if (isPicture) {
            picture.add(std::move(*sample));
            fmt::print("{}{}", taken == 0 ? "" : "\n", picture.text(terminalColumns()));
        } else if (options.output) {
            replaceFile(*options.output, formats.at(options.format)(*sample));
        } else {
            fmt::print("{}", formats.at(options.format)(*sample));
        }
        std::fflush(stdout);
    }
    return ExitStatus::Done;
}

} // namespace leash::cli
