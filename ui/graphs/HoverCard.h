#pragma once

#include "ui/base/Widgets.h"
#include "ui/graphs/Frame.h"
#include "ui/graphs/TimeAxis.h"

namespace leash::ui {

/// Says what is at the cursor. A tooltip would come late, and would not follow a live graph.
class HoverCard : public Tile {
    Q_OBJECT

public:
    HoverCard(const TimeAxis& axis, QWidget* parent);

    /// `beside` is in the parent's coordinates.
    void display(const Frame& frame, const Subject& subject, const std::optional<JobPhase>& phase, QPoint beside);

private:
    QStringList describe(const DispatchRecord& record) const;

    const TimeAxis& m_axis;
    Label* m_moment;
    Label* m_job;
    Label* m_details;
};

} // namespace leash::ui
