#include "ui/graphs/Frame.h"

namespace leash::ui {
namespace {

/// A share is a mean over this long, or over less in a view that is meant to show single dispatches.
constexpr Duration longestMean = 320ms;
constexpr int fewestMeansInView = 30;
constexpr int pixelsPerDispatch = 3;

} // namespace

Frame Frame::of(const Timeline& timeline, Span view, Span bounds, int width)
{
    width = std::max(width, 1);
    Frame frame{view, std::max(view.length() / width, 1ns)};
    const auto halfMean = std::min(longestMean, view.length() / fewestMeansInView) / 2;
    const auto margin = halfMean + 4 * frame.pixel;
    const auto span = overlapOf({view.start - margin, view.end + margin}, bounds);
    frame.columns = timeline.columns(span, static_cast<int>(span.length() / frame.pixel));

    const auto step = frame.columns.front().span.length();
    frame.columns.front().span = overlapOf(frame.columns.front().span, bounds);
    frame.columns.back().span = overlapOf(frame.columns.back().span, bounds);
    frame.shares = sharesOf(frame.columns, std::max<std::size_t>(halfMean / step, frame.isCoarse() ? 0 : 1));
    frame.phases = timeline.phases(view);
    frame.dispatches = timeline.dispatches(view, width / pixelsPerDispatch);
    return frame;
}

double Frame::shareIn(std::size_t column) const
{
    double sum = 0;
    for (const auto& [job, curve] : shares)
        sum += curve.at(column);
    return std::min(sum, 1.0);
}

std::optional<double> Frame::shareAt(Instant time) const
{
    const auto column = std::ranges::lower_bound(columns, time, {}, [](const Activity& each) { return each.span.end; });
    return column == columns.end() ? std::nullopt : std::optional(shareIn(column - columns.begin()));
}

} // namespace leash::ui
