#pragma once

#include "ui/graphs/TimePlot.h"

namespace leash::ui {

/// What each job did with its time: build, wait or run. Jobs that follow each other share a lane.
class LanePlot : public TimePlot {
    Q_OBJECT

public:
    explicit LanePlot(TimeAxis& axis);

    std::optional<double> distanceTo(const DispatchRecord& record, QPointF position) const override;
    std::optional<JobPhase> phaseAt(QPointF position) const override;

protected:
    void prepare(const Subject& subject) override;

private:
    struct Stay {
        Span span;
        int lane = 0;
        QString name;
    };

    QRect rectIn(const Stay& stay, Span span) const;
    bool isInLaneOf(JobId job, QPointF position) const;
    bool areDispatchesWide() const;
    void drawPhases(QCPPainter& painter) const;
    void drawDispatches(QCPPainter& painter) const;
    void drawColumns(QCPPainter& painter) const;
    void drawNames(QCPPainter& painter) const;
    QColor waitColor() const { return tintOf(color(Tone::Limit), 0.4, palette()); }

    std::map<JobId, Stay> m_stays;
    int m_lanes = 0;
};

} // namespace leash::ui
