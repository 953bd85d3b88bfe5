#pragma once

#include "ui/base/Background.h"
#include "ui/graphs/Plot.h"
#include "ui/results/BufferSelection.h"

namespace leash::ui {

/// A buffer's values by index. Each column of pixels spans the extremes of its elements, so one outlier always shows.
class LinePlot : public Plot {
    Q_OBJECT

public:
    LinePlot();

    void display(const BufferSelection& selection);
    bool isBusy() const { return m_work.isBusy(); }

signals:
    void pointedAt(std::uint64_t element);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Stretches of `step` elements from `first` on, for each component that is shown.
    struct Stretches {
        std::uint64_t first = 0;
        std::uint64_t step = 1;
        std::map<std::size_t, std::vector<NumberSummary>> byComponent;
    };

    static Stretches reduce(const BufferSelection& selection, QCPRange range, int columns);
    QCPRange wholeRange() const;
    void refresh();
    void fitValues();
    void drawLines(QCPPainter& painter) const;

    BufferSelection m_selection;
    Stretches m_stretches;
    NewestWork m_work;
};

} // namespace leash::ui
