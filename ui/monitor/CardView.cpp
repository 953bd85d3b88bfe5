#include "ui/monitor/CardView.h"

#include "core/base/Text.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

QString factsOf(const Watched& card)
{
    QStringList facts;
    if (card.card && card.card->pci) {
        facts << qtText(card.card->driver) << qtText(*card.card->pci);
        if (card.card->watchdog.text != Watchdog().text)
            facts << CardView::tr("watchdog %1").arg(qtText(card.card->watchdog.text));
    }
    if (card.hasOpenCl())
        facts << CardView::tr("cap %1").arg(qtText(card.cap.text()));
    return facts.join("  ·  ");
}

} // namespace

CardView::CardView(const Watched& card)
    : m_card(card)
    , m_name(Label::heading({}))
    , m_about(new Label({}, Tone::Muted))
    , m_state(Label::heading({}))
    , m_grid(new QVBoxLayout)
{
    setObjectName("card " + qtText(card.key));
    m_name->setObjectName("cardName");
    m_name->setFont(scaledFont(1.15, QFont::DemiBold));
    m_state->setObjectName("cardState");
    m_about->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_name->setMinimumWidth(1);
    m_state->setMinimumWidth(1);
    auto* header = new QHBoxLayout;
    header->setSpacing(14);
    header->addWidget(m_name);
    header->addWidget(m_about, 1);
    header->addWidget(m_state);

    m_grid->setSpacing(8);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 7, 12, 7);
    column->setSpacing(5);
    column->addLayout(header);
    column->addLayout(m_grid, 1);

    m_showSoon.setSingleShot(true);
    connect(&m_showSoon, &QTimer::timeout, this, &CardView::showCharts);
}

int CardView::updateCharts()
{
    for (const auto quantity : Topic::quantitiesOf(m_card)) {
        if (m_charts.contains(quantity))
            continue;
        auto* chart = m_charts[quantity] = new Chart(m_card, quantity);
        chart->setParent(this);
        connect(chart, &Chart::resized, this, [this] { m_showSoon.start(); });
        connect(chart, &Chart::pointedAt, this, [this](std::optional<Duration> age) {
            if (std::exchange(m_cursorAge, age) != age)
                m_showSoon.start();
        });
        m_rows.clear();
    }
    return static_cast<int>(m_charts.size());
}

void CardView::setRowCount(int rows)
{
    if (rows == std::ssize(m_rows))
        return;
    while (const auto* row = m_grid->takeAt(0))
        delete row;
    m_rows.assign(rows, {});
    // The first rows take any that are over.
    for (int place = 0; const auto& [quantity, chart] : m_charts)
        m_rows.at(place++ * rows / m_charts.size()).push_back(chart);
    for (const auto& charts : m_rows) {
        auto* row = new QHBoxLayout;
        row->setSpacing(20);
        m_grid->addLayout(row, 1);
        for (auto* chart : charts) {
            row->addWidget(chart, 1);
            chart->show();
        }
    }
}

void CardView::display(Span view, std::optional<int> process)
{
    m_view = view;
    m_process = process;
    showState();
    showCharts();
}

void CardView::showState()
{
    m_name->setText(m_card.card ? qtText(m_card.card->name) : m_card.deviceName);
    m_about->setText(factsOf(m_card));

    QStringList states{qtText(m_card.reading.remark())};
    if (m_card.inForce.reason > CapReason::Alone)
        states << tr("%1 at %2").arg(qtText(describe(m_card.inForce.reason)), qtText(m_card.inForce.cap.text()));
    const auto resets = m_card.timeline.resets().size();
    if (resets > 0)
        states << qtText(formatCount(resets, "reset", "resets"));
    if (m_charts.empty() && m_card.reading.state == CardState::Awake)
        states << tr("its driver gives no readings");
    states.removeAll(QString());
    m_state->setText(capitalized(states.join("; ")));
    const bool isQuiet = m_card.reading.state != CardState::Awake || m_charts.empty();
    m_state->setTone(resets > 0 || m_card.reading.state == CardState::Gone ? Tone::Bad
                         : isQuiet                                         ? Tone::Muted
                                                                           : Tone::Limit);
}

void CardView::showCharts()
{
    const auto cursor = m_cursorAge ? std::optional(m_view.end - *m_cursorAge) : std::nullopt;
    for (const auto& charts : m_rows) {
        int legendRows = 0;
        for (auto* chart : charts) {
            chart->display(m_view, cursor, m_process);
            legendRows = std::max(legendRows, chart->legendRowsNeeded());
        }
        // One long legend should not flatten all the charts beside it.
        for (auto* chart : charts)
            chart->setLegendRows(std::max(chart->legendRowsNeeded(), std::min(legendRows, 2)));
    }
}

void CardView::setChosen(bool isChosen)
{
    if (std::exchange(m_isChosen, isChosen) != isChosen)
        update();
}

void CardView::paintEvent(QPaintEvent* event)
{
    Tile::paintEvent(event);
    if (!m_isChosen)
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colorOf(Tone::Accent, palette()));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

void CardView::mousePressEvent(QMouseEvent*)
{
    emit clicked();
}

} // namespace leash::ui
