#include "ui/graphs/RecordedGraphs.h"

#include "ui/graphs/Graphs.h"

#include <QHBoxLayout>

namespace leash::ui {

RecordedGraphs::RecordedGraphs()
    : m_graphs(new Graphs)
{
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(m_graphs);
    setFocusProxy(m_graphs);

    auto* whole = makeAction(m_graphs, "wholeJob", tr("Whole job"), {Qt::Key_0});
    whole->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    m_graphs->addAction(whole);
    m_graphs->addButton(whole);
    connect(whole, &QAction::triggered, this, [&axis = m_graphs->axis()] { axis.setView(axis.bounds()); });
    display({std::make_shared<Timeline>(), {Instant{}, Instant(1s)}});
}

void RecordedGraphs::display(Job job)
{
    m_job = std::move(job);
    m_graphs->setSubject(
        {m_job.name, m_job.timeline.get(), [name = m_job.name](JobId) { return name; }, m_job.isCpu, m_job.slice});
    m_graphs->axis().setRecording(m_job.span);
}

} // namespace leash::ui
