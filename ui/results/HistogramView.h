#pragma once

#include "core/jobs/results/ValueHistogram.h"
#include "ui/base/Background.h"
#include "ui/graphs/Plot.h"
#include "ui/results/BufferSelection.h"

namespace leash::ui {

/// How a buffer's finite numbers are spread between the least and the most. A bar that holds any is never too low to
/// see.
class HistogramView : public Plot {
    Q_OBJECT

public:
    HistogramView();

    void display(const BufferSelection& selection, bool isLogarithmic);
    bool isBusy() const { return m_work.isBusy(); }

signals:
    /// "0.5 to 0.6: 1,024 numbers (12.5 %)".
    void pointedAt(const QString& description);

protected:
    void showEvent(QShowEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void count();
    void fitAxes();
    void drawBars(QCPPainter& painter) const;
    QString describe(std::size_t bin) const;

    BufferSelection m_selection;
    bool m_isLogarithmic = false;
    bool m_isStale = false;
    std::optional<ValueHistogram> m_histogram;
    NewestWork m_work;
};

} // namespace leash::ui
