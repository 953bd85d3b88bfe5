#include "ui/history/ComparisonView.h"

#include "ui/base/ToneTable.h"
#include "ui/history/ListingView.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

std::string legendOf(const history::Recording& recording)
{
    const auto stride = recording.dispatches.stride;
    return recording.job.request.name() + (stride > 1 ? fmt::format(" (longest of every {})", stride) : "");
}

} // namespace

ComparisonView::Contents::Contents(const history::Recording& before, const history::Recording& after)
    : comparison(before, after)
    , curves{OverlayCurves::of(before), OverlayCurves::of(after)}
    , ids{before.job.id, after.job.id}
    , legends{legendOf(before), legendOf(after)}
{
}

ComparisonView::ComparisonView()
    : m_share(new OverlayPlot(OverlayPlot::Quantity::Share))
    , m_latency(new OverlayPlot(OverlayPlot::Quantity::Latency))
    , m_outputs(new Label)
    , m_figures(new ToneTable(
          tr("Figures"), {{}, {"", "88,888,888", true}, {"", "88,888,888", true}, {tr("Change"), "× 8888.8", true}}))
    , m_differences(new ListingView("differences", tr("Differences"), ListingView::Kind::Difference))
{
    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(Label::heading(tr("Share")));
    for (std::size_t which = 0; which < m_legend.size(); ++which) {
        auto* entry = m_legend.at(which) = new Label({}, OverlayPlot::tones.at(which));
        entry->setFont(scaledFont(0.88));
        entry->setMinimumWidth(1);
        header->addWidget(entry);
    }
    header->addStretch();
    auto* plots = new Tile;
    auto* plotColumn = new QVBoxLayout(plots);
    plotColumn->setContentsMargins(12, 8, 10, 6);
    plotColumn->setSpacing(2);
    plotColumn->addLayout(header);
    plotColumn->addWidget(m_share, 4);
    plotColumn->addWidget(Label::heading(tr("Latency")));
    plotColumn->addWidget(m_latency, 5);
    auto* origin = new Label(tr("from each job's first dispatch"), Tone::Muted);
    origin->setFont(scaledFont(0.88));
    plotColumn->addWidget(origin, 0, Qt::AlignHCenter);

    m_figures->setObjectName("figures");
    m_figures->setSelectionMode(QAbstractItemView::NoSelection);
    m_differences->setPlaceholderText(tr("Arguments and sources are the same."));
    auto* side = new QSplitter(Qt::Vertical);
    for (auto* part : std::initializer_list<QWidget*>{m_figures, m_differences}) {
        auto* tile = new Tile;
        (new QVBoxLayout(tile))->addWidget(part);
        tile->layout()->setContentsMargins(10, 6, 10, 6);
        side->addWidget(tile);
    }
    m_outputs->setObjectName("outputVerdict");
    m_outputs->setWordWrap(true);
    m_outputs->setMinimumWidth(1);
    m_outputs->setTextInteractionFlags(Qt::TextSelectableByMouse);
    static_cast<QVBoxLayout*>(side->widget(0)->layout())->insertWidget(0, m_outputs);
    side->setSizes({6200, 3800});
    addWidget(plots);
    addWidget(side);
    setSizes({5400, 4600});
    for (auto* splitter : std::initializer_list<QSplitter*>{this, side}) {
        splitter->setHandleWidth(8);
        splitter->setChildrenCollapsible(false);
    }
}

void ComparisonView::display(const Contents& contents)
{
    for (int which = 0; which < 2; ++which) {
        const auto job = tr("Job %1").arg(numberOf(contents.ids.at(which)));
        m_legend.at(which)->setText("■ " + job + ", " + qtText(contents.legends.at(which)));
        m_figures->headerItem()->setText(1 + which, job);
    }
    m_share->display(contents.curves);
    m_latency->display(contents.curves);

    using Outcome = history::OutputComparison::Outcome;
    const auto& [outcome, verdict] = contents.comparison.outputs;
    m_outputs->setText(outcome == Outcome::Unknown ? qtText(verdict) : capitalized(qtText(verdict)));
    m_outputs->setTone(outcome == Outcome::Match ? Tone::Good : outcome == Outcome::Differ ? Tone::Limit : Tone::Muted);

    std::vector<std::vector<ToneTable::Cell>> rows;
    for (const auto& [name, before, after, change] : contents.comparison.figures)
        rows.push_back({{qtText(name), Tone::Muted}, {qtText(before)}, {qtText(after)}, {qtText(change), Tone::Muted}});
    m_figures->setRows(rows);
    m_differences->display(fmt::format("{}", fmt::join(contents.comparison.differences, "\n")));
}

} // namespace leash::ui
