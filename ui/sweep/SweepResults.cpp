#include "ui/sweep/SweepResults.h"

#include "ui/base/ToneTable.h"
#include "ui/launch/FieldFault.h"
#include "ui/sweep/SweepPlot.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

ToneTable::Cell outcomeOf(const SweepRun& run, const sweep::Point& point, const sweep::Point* fastest)
{
    const auto& typical = point.typical();
    if (point.hasFailed())
        return {qtText(inFormWords(typical.reason())), Tone::Bad,
                qtText(inFormWords(typical.report->message.value_or("")))};
    if (const auto activity = run.activityOf(point); !activity.isEmpty())
        return {activity, Tone::Muted};
    if (!point.isDone())
        return {SweepResults::tr("cancelled"), Tone::Muted};

    const double ratio = toSeconds(point.gpuTime()) / toSeconds(std::max(fastest->gpuTime(), 1ns));
    const auto standing =
        &point == fastest ? SweepResults::tr("fastest") : SweepResults::tr("%1 × as long").arg(ratio, 0, 'f', 2);
    if (const auto* other = run.sweep().contradictedBy(point)) {
        return {SweepResults::tr("⚠ other outputs, %1").arg(standing), Tone::Limit,
                SweepResults::tr("Its buffers differ from those of %1. Compare the two in History to see by how much.")
                    .arg(qtText(other->value))};
    }
    return {standing, &point == fastest ? Tone::Good : Tone::Muted};
}

std::vector<ToneTable::Cell> cellsOfPoint(const SweepRun& run, const sweep::Point& point, const sweep::Point* fastest)
{
    const auto value = qtText(point.value);
    if (!point.isDone())
        return {{value, Tone::Text, value}, {}, {}, outcomeOf(run, point, fastest)};
    const auto tone = &point == fastest ? Tone::Good : Tone::Text;
    const auto textOf = [](Duration time) { return qtText(history::formatPrecisely(time)); };
    const auto [gpu, build, waiting, wall] = point.typical().times();
    QStringList each;
    std::ranges::transform(point.gpuTimes(), std::back_inserter(each), textOf);
    return {{value, tone, value},
            {textOf(gpu), tone,
             SweepResults::tr("Without %1 to build and %2 of waiting").arg(textOf(build), textOf(waiting))},
            {qtText(point.spread()), Tone::Muted, each.join(", ")},
            outcomeOf(run, point, fastest)};
}

} // namespace

SweepResults::SweepResults()
    : m_verdict(Label::heading(tr("GPU time")))
    , m_plot(new SweepPlot)
    , m_table(new ToneTable(tr("Results of the sweep"),
                            {{tr("Value"), "88888888"},
                             {tr("GPU time"), "GPU time ", true},
                             {tr("Spread"), "± 88.8 %", true},
                             {tr("Result")}}))
{
    m_verdict->setObjectName("sweepVerdict");
    m_verdict->setMinimumWidth(1);
    m_verdict->setWordWrap(true);
    m_table->setObjectName("sweepResults");
    m_table->setPlaceholder(
        tr("Builds and waiting for the cap are timed apart, so they do not distort the comparison."));
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);

    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    const auto add = [&](const char* name, const QString& text, const QString& help, const std::function<void()>& act) {
        auto* action = new QAction(text, this);
        action->setObjectName(name);
        action->setToolTip(help);
        connect(action, &QAction::triggered, this, act);
        m_table->addAction(action);
        buttons->addWidget(buttonFor(action));
        return action;
    };
    m_use = add("useValue", tr("Use this value"), tr("Put the selected value in the form, or else the fastest"),
                [this] { emit valueWanted(*chosenPoint()); });
    m_buffers = add("sweepBuffers", tr("Show results"), tr("What the buffers held with this value"),
                    [this] { emit buffersWanted(chosenPoint()->typical()); });
    m_copy = add("copySweepResults", tr("Copy as CSV"), tr("With the times of builds and waiting"),
                 [this] { QGuiApplication::clipboard()->setText(qtText(m_run->sweep().asCsv())); });
    enableActions();
    connect(m_table, &ToneTable::itemActivated, m_use, &QAction::trigger);
    connect(m_table, &ToneTable::itemSelectionChanged, this, [this] {
        enableActions();
        if (const auto* point = chosenPoint(); point && point->hasFailed())
            emit failureChosen(qtText(point->value + ": " + inFormWords(point->typical().reason())));
    });

    auto* both = new QSplitter;
    both->addWidget(m_plot);
    both->addWidget(m_table);
    both->setSizes({5200, 4800});
    both->setHandleWidth(12);
    both->setChildrenCollapsible(false);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 8, 10, 6);
    column->addWidget(m_verdict);
    column->addWidget(both, 1);
    column->addLayout(buttons);
}

void SweepResults::display(const SweepRun& run)
{
    if (std::exchange(m_run, &run) != &run)
        m_table->clearSelection();
    const auto& sweep = run.sweep();
    const auto* fastest = sweep.fastest();
    std::vector<std::vector<ToneTable::Cell>> rows;
    for (const auto& point : sweep.points)
        rows.push_back(cellsOfPoint(run, point, fastest));
    m_table->setRows(rows);
    m_plot->display(sweep);

    const auto all = sweep.points.size() * sweep.runsOfEach();
    const auto state =
        run.isOver() ? qtText(sweep.verdict()) : tr("%1 of %2 jobs have ended").arg(all - run.runsLeft()).arg(all);
    m_verdict->setText(qtText(sweep.base().name()) + " – " + state);
    m_verdict->setTone(!run.isOver() ? Tone::Text : fastest ? Tone::Good : Tone::Bad);
    enableActions();
}

const sweep::Point* SweepResults::chosenPoint() const
{
    if (!m_run)
        return nullptr;
    const auto selected = m_table->selectedItems();
    return selected.empty() ? m_run->sweep().fastest()
                            : &m_run->sweep().points.at(m_table->indexOfTopLevelItem(selected.first()));
}

void SweepResults::enableActions()
{
    const auto* point = chosenPoint();
    m_use->setText(m_table->selectedItems().empty() && point ? tr("Use the fastest") : tr("Use this value"));
    m_use->setEnabled(point != nullptr);
    m_buffers->setEnabled(point && point->typical().report && m_run->isListed(point->typical()));
    m_copy->setEnabled(m_run && m_run->isOver());
}

} // namespace leash::ui
