#include "ui/monitor/CardList.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// In lines of text.
constexpr int narrowestChart = 13;
constexpr int pleasantChartHeight = 10;
constexpr int cardHeaderHeight = 3;

} // namespace

CardList::CardList(Monitor& monitor)
    : m_monitor(monitor)
    , m_column(new QVBoxLayout)
    , m_placeholder(new Label({}, Tone::Muted))
{
    m_placeholder->setAlignment(Qt::AlignCenter);
    m_placeholder->setWordWrap(true);
    m_column->setContentsMargins({});
    m_column->setSpacing(8);
    m_column->addWidget(m_placeholder);
    auto* body = new QWidget;
    body->setLayout(m_column);
    setWidget(body);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAccessibleName(tr("Cards"));
}

void CardList::display(Span view, const std::optional<ProcessKey>& selected)
{
    updateCards(view);
    arrange();
    for (const auto& [key, card] : m_cards) {
        card->setChosen(m_cards.size() > 1 && m_monitor.watched()->key == key);
        card->display(view, selected && selected->card == key ? std::optional(selected->pid) : std::nullopt);
    }
    m_placeholder->setVisible(m_cards.empty());
    m_placeholder->setText(m_monitor.isSearching() ? tr("Looking for devices…") : tr("There is no graphics card."));
}

void CardList::updateCards(Span view)
{
    const auto& hardware = m_monitor.hardware();
    const bool hasGpu = std::ranges::any_of(hardware, [](const auto& each) { return !each.second.isCpu(); });
    for (const auto& [key, watched] : hardware) {
        // Beside a graphics card, the CPU is of interest only while it runs our jobs.
        const bool isWanted = !watched.isCpu() || !hasGpu || watched.timeline.lastActive() > view.start;
        if (isWanted == m_cards.contains(key))
            continue;
        if (!isWanted) {
            delete m_cards.extract(key).mapped();
            continue;
        }
        const auto place = m_cards.emplace(key, new CardView(watched)).first;
        m_column->insertWidget(static_cast<int>(std::distance(m_cards.begin(), place)), place->second);
        connect(place->second, &CardView::clicked, this, [this, chosen = key] { m_monitor.chooseCard(chosen); });
    }
}

void CardList::arrange()
{
    // The viewport's size would change with the scroll bar, which may come and go with the answer.
    const int line = fontMetrics().height();
    const int mostColumns = std::max(width() / (narrowestChart * line), 1);
    std::map<CardView*, int> counts;
    for (const auto& [key, card] : m_cards)
        counts[card] = card->updateCharts();
    const auto rowsOf = [](int charts, int columns) { return (charts + columns - 1) / columns; };
    const auto heightWith = [&](int columns) {
        int lines = 0;
        for (const auto& [card, charts] : counts)
            lines += cardHeaderHeight + rowsOf(charts, columns) * pleasantChartHeight;
        return lines * line;
    };

    const int columns = heightWith(3) <= height() ? std::min(3, mostColumns) : mostColumns;
    for (const auto& [card, charts] : counts) {
        card->setRowCount(rowsOf(charts, columns));
        if (const int place = m_column->indexOf(card); m_column->stretch(place) != rowsOf(charts, columns))
            m_column->setStretch(place, rowsOf(charts, columns));
    }
}

void CardList::resizeEvent(QResizeEvent* event)
{
    QScrollArea::resizeEvent(event);
    arrange();
}

} // namespace leash::ui
