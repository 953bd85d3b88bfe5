#include "ui/monitor/Topic.h"

#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

using LineStyle = Topic::Line::Style;

/// None is near the orange of a limit, or the pink of the selected process.
constexpr std::array trackHues{213, 168, 268, 95, 192, 52, 240, 140};
constexpr int selectedHue = 320;

std::optional<double> valueAt(const Trend& trend, std::optional<Instant> cursor, std::optional<double> latest)
{
    return cursor ? trend.at(*cursor) : latest;
}

QString measureText(Quantity quantity, std::optional<double> value, std::optional<double> limit = {})
{
    return value ? qtText(formatMeasure(quantity, *value, limit)) : noValue();
}

void addTracks(Topic& topic, const Watched& card, Quantity quantity, std::optional<Instant> cursor,
               const QPalette& palette)
{
    for (const auto& track : card.history.tracks()) {
        if (track.latest.quantity != quantity)
            continue;
        const bool isFirst = topic.lines.empty();
        const auto& limit = track.latest.limit;
        const auto value =
            valueAt(track.values, cursor, card.isFresh(track.seen) ? std::optional(track.latest.value) : std::nullopt);
        const auto color = shadeOf(trackHues.at(topic.lines.size() % trackHues.size()), palette);
        topic.lines.push_back({qtText(track.latest.label), &track.values, color,
                               isFirst ? LineStyle::Filled : LineStyle::Plain,
                               measureText(quantity, value, isFirst ? std::nullopt : limit)});
        // There can be six of them under a narrow chart.
        topic.lines.back().text.replace(" °C", "°");
        if (!isFirst)
            continue;
        topic.headline = measureText(quantity, value, limit);
        topic.leastTop = limit.value_or(0);
        if (quantity == Quantity::Power && limit) {
            topic.lines.push_back({QObject::tr("limit"), &track.limits, colorOf(Tone::Limit, palette),
                                   LineStyle::Dashed, measureText(quantity, valueAt(track.limits, cursor, limit))});
        }
    }
}

void addLeash(Topic& topic, const Watched& card, std::optional<Instant> cursor, const QPalette& palette)
{
    const auto& ours = card.history.ourShare();
    const auto text = measureText(Quantity::Load, valueAt(ours, cursor, 100 * card.timeline.share(Clock::now())));
    if (topic.lines.empty())
        topic.headline = text;
    topic.lines.push_back({QObject::tr("leashed"), &ours, shadeOf(95, palette),
                           topic.lines.empty() ? LineStyle::Filled : LineStyle::Plain, text});
    const auto& cap = card.history.cap();
    topic.lines.push_back({QObject::tr("cap"), &cap, colorOf(Tone::Limit, palette), LineStyle::Dashed,
                           measureText(Quantity::Load, valueAt(cap, cursor, card.inForce.cap.percent()))});
}

void addProcess(Topic& topic, const Watched& card, Quantity quantity, std::optional<Instant> cursor, int pid,
                const QPalette& palette)
{
    const auto* past = card.history.process(pid);
    const auto use = std::ranges::find(card.reading.processes, pid, &ProcessUse::pid);
    if (!past || use == card.reading.processes.end())
        return;
    const auto& trend = quantity == Quantity::Load ? past->load : past->memory;
    const auto latest =
        quantity == Quantity::Load ? use->busyPercent : std::optional<double>(card.reading.memoryOf(*use));
    if (!trend.isEmpty()) {
        topic.lines.push_back({qtText(use->name), &trend, shadeOf(selectedHue, palette), LineStyle::Plain,
                               measureText(quantity, valueAt(trend, cursor, latest))});
    }
}

} // namespace

std::vector<Quantity> Topic::quantitiesOf(const Watched& card)
{
    std::vector<Quantity> quantities;
    std::ranges::copy_if(allQuantities, std::back_inserter(quantities), [&](Quantity quantity) {
        return (quantity == Quantity::Load && card.hasOpenCl())
            || std::ranges::any_of(card.history.tracks(),
                                   [&](const CardHistory::Track& track) { return track.latest.quantity == quantity; });
    });
    return quantities;
}

Topic Topic::of(const Watched& card, Quantity quantity, std::optional<Instant> cursor, std::optional<int> process,
                const QPalette& palette)
{
    Topic topic{.showsThrottling = quantity == Quantity::Frequency};
    addTracks(topic, card, quantity, cursor, palette);
    if (quantity == Quantity::Load || quantity == Quantity::Temperature)
        topic.leastTop = 100;
    if (quantity == Quantity::Load && card.hasOpenCl())
        addLeash(topic, card, cursor, palette);
    if (process && (quantity == Quantity::Load || quantity == Quantity::Memory))
        addProcess(topic, card, quantity, cursor, *process, palette);

    const auto& ceiling = quantity == Quantity::Power ? card.limits.powerW : card.limits.temperatureC;
    if (ceiling && (quantity == Quantity::Power || quantity == Quantity::Temperature))
        topic.ceiling = ceiling;
    return topic;
}

} // namespace leash::ui
