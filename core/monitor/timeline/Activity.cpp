#include "core/monitor/timeline/Activity.h"

#include "core/cap/board/DispatchFeed.h"

namespace leash {
namespace {

void keepLonger(std::optional<DispatchRecord>& longest, const DispatchRecord& record)
{
    if (!longest || record.span.length() > longest->span.length())
        longest = record;
}

} // namespace

Span overlapOf(Span first, Span second)
{
    const auto start = std::max(first.start, second.start);
    return {start, std::max(start, std::min(first.end, second.end))};
}

Activity::Times& Activity::Times::operator+=(const Times& more)
{
    ran += more.ran;
    charged += more.charged;
    waited += more.waited;
    return *this;
}

void Activity::add(const DispatchRecord& record)
{
    const Times times{overlapOf(record.span, span).length(), chargeWithin(record, span),
                      overlapOf(waitOf(record), span).length()};
    if (times.ran + times.waited > 0ns)
        jobs[record.job] += times;
    if (record.span.end > span.start && record.span.end <= span.end) {
        latencies.add(record.span.length());
        keepLonger(longest, record);
    }
}

void Activity::add(const Activity& other)
{
    span = {std::min(span.start, other.span.start), std::max(span.end, other.span.end)};
    for (const auto& [job, times] : other.jobs)
        jobs[job] += times;
    latencies.add(other.latencies);
    if (other.longest)
        keepLonger(longest, *other.longest);
    peakShare = std::max(peakShare, other.peakShare);
}

Activity::Times Activity::total() const
{
    Times sum;
    for (const auto& [job, times] : jobs)
        sum += times;
    return sum;
}

double Activity::share() const
{
    return std::min(toSeconds(total().charged) / toSeconds(std::max(span.length(), 1ns)), 1.0);
}

} // namespace leash
