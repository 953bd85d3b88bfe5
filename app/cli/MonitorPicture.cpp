#include "app/cli/MonitorPicture.h"

#include "app/cli/Terminal.h"

#include <cmath>

namespace leash::cli {
namespace {

using Ink = MonitorPicture::Ink;

constexpr std::size_t samplesKept = 300;
constexpr int labelWidth = 10;
constexpr int valueWidth = 20;
constexpr int processWidth = 57;

/// Those that have a bar, each under the label of its row. The other temperatures and clocks share a line of figures.
std::vector<Measure> meteredOf(const MonitoredCard& card)
{
    const auto measures = measuresOf(card.reading, !card.card.pci);
    std::vector<Measure> metered;
    for (const auto quantity : allQuantities) {
        const auto first = std::ranges::find(measures, quantity, &Measure::quantity);
        for (auto each = first; each != measures.end() && each->quantity == quantity; ++each) {
            if (each != first && quantity != Quantity::Memory)
                break;
            auto& label = metered.emplace_back(*each).label;
            if (quantity != Quantity::Memory || label == "in all")
                label = quantity == Quantity::Temperature ? "Temp" : nameOf(quantity);
        }
        if (quantity == Quantity::Load)
            metered.push_back({quantity, "Leashed", card.sharePercent});
    }
    return metered;
}

void makeRoomForNext(std::deque<std::optional<double>>& values)
{
    values.emplace_back();
    if (values.size() > samplesKept)
        values.pop_front();
}

/// What a full bar stands for. No card tells the most of its clock or its fan, so those have only a graph.
std::optional<double> fullScaleOf(const Measure& measure)
{
    return measure.quantity == Quantity::Load || measure.quantity == Quantity::Temperature ? 100 : measure.limit;
}

std::string repeated(std::string_view cell, int count)
{
    std::string text;
    for (int i = 0; i < count; ++i)
        text += cell;
    return text;
}

/// The latest value is at the right.
std::string graphOf(const std::deque<std::optional<double>>& values, std::optional<double> fullScale, int width)
{
    constexpr std::array levels{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const auto shown = std::clamp<std::ptrdiff_t>(width, 0, std::ssize(values));
    const std::ranges::subrange recent(values.end() - shown, values.end());
    double top = fullScale.value_or(1);
    for (const auto& value : recent)
        top = std::max(top, value.value_or(0));
    auto text = repeated(" ", width - static_cast<int>(shown));
    for (const auto& value : recent)
        text += value ? levels.at(std::lround(std::max(*value, 0.0) / top * (levels.size() - 1))) : " ";
    return text;
}

/// The figures that have no bar, on as many lines as they need.
void addFigures(const MonitoredCard& card, int columns, std::vector<MonitorPicture::Line>& lines)
{
    const auto measures = measuresOf(card.reading, !card.card.pci);
    int room = 0;
    for (std::size_t i = 1; i < measures.size(); ++i) {
        const auto& [quantity, label, value, limit] = measures[i];
        if (quantity != measures[i - 1].quantity || quantity == Quantity::Memory)
            continue;
        const auto name = quantity == Quantity::Temperature ? label : label + ' ' + lowercase(nameOf(quantity));
        const auto figure = formatMeasure(quantity, value);
        const int width = widthOf(name) + widthOf(figure) + 3;
        if (width > room) {
            lines.emplace_back();
            room = columns;
        }
        lines.back().insert(lines.back().end(), {{"  " + name + ' ', Ink::Faint}, {figure}});
        room -= width;
    }
}

} // namespace

void MonitorPicture::add(MonitorSample sample)
{
    for (const auto& card : sample.cards) {
        auto& [meters, loads] = m_cards[card.card.key()];
        for (auto& meter : meters)
            makeRoomForNext(meter.values);
        auto place = meters.begin();
        for (const auto& measure : meteredOf(card)) {
            const auto known =
                std::ranges::find(meters, measure.label, [](const Meter& each) { return each.measure.label; });
            place = known == meters.end() ? meters.insert(place, {{}, Values(1)}) : known;
            place->measure = measure;
            place++->values.back() = measure.value;
        }

        auto before = std::exchange(loads, {});
        for (const auto& process : card.reading.processes) {
            auto& values = loads[process.pid] = std::move(before[process.pid]);
            makeRoomForNext(values);
            values.back() = process.busyPercent;
        }
    }
    m_sample = std::move(sample);
}

std::vector<MonitorPicture::Line> MonitorPicture::lines(int columns) const
{
    std::vector<Line> all;
    for (const auto& card : m_sample.cards) {
        if (!all.empty())
            all.emplace_back();
        const auto cap = card.cap.reason > CapReason::Alone ? card.cap.cap.text() : card.setting.text();
        const auto about = fmt::format("  {}{}cap {}", card.card.pci.value_or(""), card.card.pci ? "  " : "", cap);
        all.push_back({{fitted(card.card.name, columns - widthOf(about)), Ink::Heading}, {about, Ink::Faint}});
        if (const auto notes = notesOn(card, m_sample); !notes.empty())
            all.push_back({{"  " + notes, Ink::Warning}});
        addSensors(card, columns, all);
        addFigures(card, columns, all);
        addProcesses(card, columns, all);
    }
    if (all.empty())
        all.push_back({{"There is no graphics card."}});
    for (auto& line : all) {
        int room = columns;
        for (auto& stroke : line) {
            stroke.text = fitted(stroke.text, std::min(widthOf(stroke.text), room));
            room -= widthOf(stroke.text);
        }
    }
    return all;
}

void MonitorPicture::addSensors(const MonitoredCard& card, int columns, std::vector<Line>& lines) const
{
    const int room = std::max(columns - labelWidth - valueWidth - 2, 0);
    const int barWidth = std::min(room * 2 / 5, 30);
    for (const auto& [measure, values] : m_cards.at(card.card.key()).meters) {
        const auto fullScale = fullScaleOf(measure);
        const double part = fullScale ? std::clamp(values.back().value_or(0) / *fullScale, 0.0, 1.0) : 0;
        const auto filled = static_cast<int>(std::lround(part * barWidth));
        const auto text = values.back() ? formatMeasure(measure.quantity, measure.value, measure.limit) : "-";
        const auto ink = part >= 0.9 && measure.quantity != Quantity::Load ? Ink::Warning : Ink::Bar;
        lines.push_back({{fitted("  " + measure.label, labelWidth)},
                         {repeated("█", filled), ink},
                         {repeated(fullScale ? "░" : " ", barWidth - filled), Ink::Faint},
                         {fmt::format("{:>{}}  ", text, valueWidth)},
                         {graphOf(values, fullScale, room - barWidth), Ink::Bar}});
    }
}

void MonitorPicture::addProcesses(const MonitoredCard& card, int columns, std::vector<Line>& lines) const
{
    const auto rowOf = [](const auto& pid, std::string_view name, std::string_view load, std::string_view memory) {
        return fitted(fmt::format("{:>9}  {} {:>5} {:>9}", pid, fitted(name, 28), load, memory), processWidth);
    };
    if (!card.reading.processes.empty())
        lines.push_back({{rowOf("PID", "PROCESS", "LOAD", "MEMORY"), Ink::Faint}});
    for (const auto& process : card.reading.processes) {
        const auto memory = card.reading.memoryOf(process);
        const auto load = process.busyPercent ? formatMeasure(Quantity::Load, *process.busyPercent) : "-";
        const auto name = process.job ? jobText(m_sample, *process.job) : process.name;
        const auto& loads = m_cards.at(card.card.key()).loads.at(process.pid);
        lines.push_back({{rowOf(process.pid, name, load, memory ? formatBytes(*memory) : "-")},
                         {graphOf(loads, 100, columns - processWidth), Ink::Bar}});
    }
}

std::string MonitorPicture::text(int columns) const
{
    std::string all;
    for (const auto& line : lines(columns)) {
        for (const auto& stroke : line)
            all += stroke.text;
        all.erase(all.find_last_not_of(' ') + 1);
        all += '\n';
    }
    return all;
}

} // namespace leash::cli
