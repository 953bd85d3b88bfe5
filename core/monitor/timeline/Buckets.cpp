#include "core/monitor/timeline/Buckets.h"

namespace leash {

void Buckets::add(const DispatchRecord& record, double peakShare)
{
    const auto last = alignedTo(m_step, record.span.end - 1ns);
    const auto first = std::clamp(alignedTo(m_step, waitOf(record).start), last - capacity * m_step, last);
    for (auto start = std::max(first, m_droppedUntil); start <= last; start += m_step) {
        auto& bucket = bucketAt(start);
        bucket.add(record);
        if (bucket.span.end > record.span.start)
            bucket.peakShare = std::max(bucket.peakShare, peakShare);
    }
    makeRoom();
}

void Buckets::spread(JobId job, Span span, Activity::Times times)
{
    const auto last = alignedTo(m_step, span.end - 1ns);
    const auto first = std::max({alignedTo(m_step, span.start), last - capacity * m_step, m_droppedUntil});
    for (auto start = first; start <= last; start += m_step) {
        auto& bucket = bucketAt(start);
        const double part = toSeconds(overlapOf(bucket.span, span).length()) / toSeconds(std::max(span.length(), 1ns));
        bucket.jobs[job] += {scaled(times.ran, part), scaled(times.charged, part), scaled(times.waited, part)};
    }
    makeRoom();
}

Activity& Buckets::bucketAt(Instant start)
{
    auto& bucket = m_buckets.try_emplace(m_buckets.end(), start)->second;
    bucket.span = {start, start + m_step};
    return bucket;
}

void Buckets::makeRoom()
{
    for (; std::ssize(m_buckets) > capacity; m_buckets.erase(m_buckets.begin()))
        m_droppedUntil = m_buckets.begin()->second.span.end;
}

void Buckets::forgetBefore(Instant time)
{
    while (!m_buckets.empty() && m_buckets.begin()->second.span.end < time)
        m_buckets.erase(m_buckets.begin());
}

} // namespace leash
