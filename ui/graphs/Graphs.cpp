#include "ui/graphs/Graphs.h"

#include "ui/graphs/HoverCard.h"
#include "ui/graphs/LanePlot.h"
#include "ui/graphs/LatencyPlot.h"
#include "ui/graphs/OverviewPlot.h"
#include "ui/graphs/Picture.h"
#include "ui/graphs/SensorPanel.h"
#include "ui/graphs/SharePlot.h"
#include "ui/graphs/StatisticsPanel.h"

namespace leash::ui {
namespace {

constexpr int hoverReach = 6; // pixels to either side
constexpr std::size_t mostHoverCandidates = 5000;

Label* legendEntry(const QString& text, Tone tone)
{
    auto* label = new Label(text, tone);
    label->setFont(scaledFont(0.88));
    // On a small screen it is cut short, rather than keep the window wide.
    label->setMinimumWidth(1);
    return label;
}

QHBoxLayout* headerOf(const QString& title, std::initializer_list<Label*> legend)
{
    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(Label::heading(title));
    for (auto* entry : legend)
        header->addWidget(entry);
    header->addStretch();
    return header;
}

} // namespace

Graphs::Graphs()
{
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Graphs"));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(8);
    row->addWidget(makeMain(), 1);
    row->addWidget(m_side = makeSide());
    m_card = new HoverCard(m_axis, this);
    makeActions();

    // However many events a drag brings, the graphs are drawn once for all that are waiting.
    m_redrawSoon.setSingleShot(true);
    connect(&m_redrawSoon, &QTimer::timeout, this, &Graphs::redraw);
    for (const auto signal : {&TimeAxis::viewChanged, &TimeAxis::selectionChanged})
        connect(&m_axis, signal, this, [this] { m_redrawSoon.start(); });
    connect(m_sensors, &SensorPanel::enlarged, this, [this](std::optional<Gauge> gauge) {
        m_enlarged->setGauge(gauge.value_or(Gauge::Power));
        m_enlarged->setVisible(gauge.has_value());
        m_redrawSoon.start();
    });
    for (auto* plot : findChildren<TimePlot*>()) {
        connect(plot, &TimePlot::pointedAt, this, [this, plot](std::optional<QPointF> position) {
            m_pointer = position ? std::optional(Pointer{plot, *position}) : std::nullopt;
            showHover();
            if (canDraw())
                m_sensors->displayValues(m_subject);
        });
    }
}

Graphs::~Graphs()
{
    // The widgets refer to the axis, which would otherwise go first.
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* Graphs::makeMain()
{
    auto* shareHeader =
        headerOf(tr("Share"),
                 {legendEntry(tr("■ ours"), Tone::Accent), legendEntry(tr("■ others"), Tone::Muted),
                  m_loadLegend = legendEntry({}, Tone::Muted), m_capLegend = legendEntry({}, Tone::Limit)});
    m_buttons = new QHBoxLayout;
    m_buttons->setSpacing(0);
    shareHeader->addLayout(m_buttons);
    auto* jobsHeader = headerOf(tr("Jobs"),
                                {legendEntry(tr("■ build"), Tone::Muted), legendEntry(tr("■ wait"), Tone::Limit),
                                 legendEntry(tr("■ run"), Tone::Accent)});
    jobsHeader->addWidget(m_warning = legendEntry({}, Tone::Bad));
    auto* latencyHeader = headerOf(tr("Latency"), {m_dotLegend = legendEntry({}, Tone::Accent)});
    latencyHeader->addWidget(m_hint = legendEntry(tr("Wheel zooms, drag pans, Shift+drag selects"), Tone::Muted));

    m_share = new SharePlot(m_axis);
    m_enlarged = new SensorPlot(m_axis, Gauge::Power, SensorPlot::Size::Full);
    m_enlarged->setObjectName("enlargedSensor");
    auto* lanes = new LanePlot(m_axis);
    auto* latency = new LatencyPlot(m_axis);
    m_stack = {m_share, m_enlarged, lanes, latency};

    auto* tile = new Tile;
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(12, 5, 8, 6);
    column->setSpacing(1);
    column->addLayout(shareHeader);
    column->addWidget(m_share, 5);
    column->addWidget(m_enlarged, 2);
    column->addLayout(jobsHeader);
    column->addWidget(lanes);
    column->addLayout(latencyHeader);
    column->addWidget(latency, 4);
    column->addWidget(m_overview = new OverviewPlot(m_axis));
    m_enlarged->hide();
    return tile;
}

QWidget* Graphs::makeSide()
{
    auto* tile = new Tile;
    tile->setFixedWidth(fontMetrics().horizontalAdvance('0') * 34);
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(12, 6, 10, 6);
    column->setSpacing(8);
    column->addWidget(m_sensors = new SensorPanel(m_axis), 4);
    column->addWidget(m_statistics = new StatisticsPanel(m_axis), 5);
    return tile;
}

/// Beside the editor on a small screen, there is room only for the graphs themselves.
void Graphs::resizeEvent(QResizeEvent*)
{
    m_side->setVisible(width() > m_side->width() * 5 / 2);
}

void Graphs::makeActions()
{
    const auto add = [this](const char* name, const QString& text, const QList<QKeySequence>& keys, auto act) {
        auto* action = makeAction(this, name, text, keys);
        action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
        action->setEnabled(false);
        connect(action, &QAction::triggered, this, act);
        addAction(action);
    };
    add("zoomIn", tr("Zoom in"), {Qt::Key_Plus, Qt::Key_Equal, Qt::Key_Up}, [this] { zoomBy(0.5); });
    add("zoomOut", tr("Zoom out"), {Qt::Key_Minus, Qt::Key_Down}, [this] { zoomBy(2); });
    add("earlier", tr("Earlier"), {Qt::Key_Left}, [this] { m_axis.pan(-m_axis.view().length() / 5); });
    add("later", tr("Later"), {Qt::Key_Right}, [this] { m_axis.pan(m_axis.view().length() / 5); });
    add("oldest", tr("Go to the start"), {Qt::Key_Home}, [this] {
        if (m_subject.timeline && m_subject.timeline->extent())
            m_axis.pan(m_subject.timeline->extent()->start - m_axis.view().start);
    });
    add("newest", tr("Go to the end"), {Qt::Key_End}, [this] { m_axis.setLive(true); });
    add("longest", tr("Go to the longest dispatch"), {Qt::Key_M}, &Graphs::showLongest);
    add("zoomToSelection", tr("Zoom to the selection"), {Qt::Key_Z},
        [this] { m_axis.setView(m_axis.selection().value_or(m_axis.view())); });
    add("clearSelection", tr("Clear the selection"), {Qt::Key_Escape}, [this] { m_axis.select(std::nullopt); });
    add("exportPng", tr("Export graphs as PNG…"), {}, [this] { exportPicture(this, picture(), PictureFormat::Png); });
    add("exportPdf", tr("Export graphs as PDF…"), {}, [this] { exportPicture(this, picture(), PictureFormat::Pdf); });

    auto* more = new QToolButton;
    more->setText("⋯");
    more->setAccessibleName(tr("More to do with the graphs"));
    more->setToolTip(tr("Move the view, or export it"));
    more->setAutoRaise(true);
    more->setPopupMode(QToolButton::InstantPopup);
    more->addActions(actions());
    m_buttons->addWidget(more);
}

void Graphs::addButton(QAction* action)
{
    auto* button = buttonFor(action);
    button->setAutoRaise(true);
    button->setMinimumWidth(button->sizeHint().width());
    m_buttons->insertWidget(m_buttons->count() - 1, button);
}

bool Graphs::event(QEvent* event)
{
    if (event->type() == QEvent::Show || event->type() == QEvent::Hide) {
        for (auto* action : actions())
            action->setEnabled(isVisible());
    }
    if (event->type() == QEvent::Show || event->type() == QEvent::Resize)
        m_redrawSoon.start();
    return QWidget::event(event);
}

void Graphs::redraw()
{
    redrawMain();
    redrawSide();
    redrawOverview();
}

void Graphs::redrawMain()
{
    if (!canDraw())
        return;
    m_frame = std::make_shared<const Frame>(
        Frame::of(*m_subject.timeline, m_axis.view(), m_axis.bounds(), m_share->axisRect()->width()));
    for (auto* plot : m_stack) {
        if (!plot->isHidden())
            plot->display(m_frame, m_subject);
    }
    m_loadLegend->setText(m_subject.isCpu ? tr("─ CPU load") : tr("─ device"));
    m_capLegend->setText(m_subject.cap ? tr("━ cap (drag it)") : tr("━ cap"));
    m_dotLegend->setText(m_frame->isCoarse() && !m_frame->dispatches ? tr("▪ only the longest are kept")
                                                                     : tr("▪ one dispatch"));
    showHover();
}

void Graphs::redrawSide()
{
    if (!canDraw())
        return;
    m_sensors->display(m_frame, m_subject);
    m_statistics->display(*m_subject.timeline);
}

void Graphs::redrawOverview()
{
    if (canDraw())
        m_overview->display(*m_subject.timeline);
}

void Graphs::showHover()
{
    if (!m_pointer || !canDraw()) {
        m_axis.setCursor(std::nullopt);
        m_card->hide();
        return;
    }
    const auto [plot, position] = *m_pointer;
    auto phase = plot->phaseAt(position);
    m_axis.setCursor(plot->timeAt(position.x()), phase ? std::nullopt : dispatchAt(*m_pointer));
    // The frame has only the part that is in view.
    for (const auto& whole : phase ? m_subject.timeline->phases(m_axis.bounds()) : std::vector<JobPhase>{}) {
        if (whole.job == phase->job && overlapOf(whole.span, phase->span).length() > 0ns)
            phase = whole;
    }
    m_card->display(*m_frame, m_subject, phase, plot->mapTo(this, position.toPoint()));
}

std::optional<DispatchRecord> Graphs::dispatchAt(const Pointer& pointer) const
{
    const auto [plot, position] = pointer;
    const Span near{plot->timeAt(position.x() - hoverReach), plot->timeAt(position.x() + hoverReach)};
    auto candidates = m_subject.timeline->dispatches(near, mostHoverCandidates);
    if (!candidates) {
        candidates.emplace();
        for (const auto& column : m_subject.timeline->columns(near, 2 * hoverReach)) {
            if (column.longest)
                candidates->push_back(*column.longest);
        }
    }
    std::optional<DispatchRecord> nearest;
    double least = std::numeric_limits<double>::infinity();
    for (const auto& record : *candidates) {
        if (const auto distance = plot->distanceTo(record, position); distance && *distance < least) {
            least = *distance;
            nearest = record;
        }
    }
    return nearest;
}

void Graphs::zoomBy(double factor)
{
    m_axis.zoom(factor, m_axis.cursor().value_or(m_axis.isLive() ? m_axis.view().end : middleOf(m_axis.view())));
}

void Graphs::showLongest()
{
    if (!m_subject.timeline)
        return;
    if (const auto longest = m_subject.timeline->activity(m_axis.selection().value_or(m_axis.view())).longest) {
        const auto margin = std::max<Duration>(4 * longest->span.length(), TimeAxis::shortestView);
        m_axis.setView({longest->span.start - margin, longest->span.end + margin});
        m_axis.setLive(false);
        m_axis.select(longest->span);
    }
}

QPicture Graphs::picture()
{
    m_pointer.reset();
    redraw();
    const auto [start, end] = m_axis.view();
    const auto precision = (end - start) / 100;
    m_hint->hide();
    auto result = pictureOf(
        *this, tr("%1, %2 to %3").arg(m_subject.title, m_axis.textOf(start, precision), m_axis.textOf(end, precision)));
    m_hint->show();
    return result;
}

} // namespace leash::ui
