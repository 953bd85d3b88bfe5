#pragma once

#include "core/history/store/Comparison.h"
#include "ui/base/Widgets.h"
#include "ui/history/OverlayPlot.h"

#include <QSplitter>

namespace leash::ui {

class ListingView;
class ToneTable;

/// Two past jobs laid over each other, with their figures side by side and what differs between them.
class ComparisonView : public QSplitter {
public:
    /// Slow to work out, so not for the window's thread.
    struct Contents {
        Contents(const history::Recording& before, const history::Recording& after);

        history::Comparison comparison;
        std::array<OverlayCurves, 2> curves;
        std::array<JobId, 2> ids;
        std::array<std::string, 2> legends;
    };

    ComparisonView();

    void display(const Contents& contents);

private:
    std::array<Label*, 2> m_legend{};
    OverlayPlot* m_share;
    OverlayPlot* m_latency;
    Label* m_outputs;
    ToneTable* m_figures;
    ListingView* m_differences;
};

} // namespace leash::ui
