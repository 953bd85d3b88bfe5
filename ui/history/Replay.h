#pragma once

#include "core/history/store/Recording.h"
#include "core/monitor/timeline/Timeline.h"

namespace leash::ui {

/// A past job as the graphs would have had it, with its start at the clock's zero.
struct Replay {
    std::shared_ptr<const Timeline> timeline;
    Span span;

    static Replay of(const history::Recording& recording);
};

} // namespace leash::ui
