#pragma once

#include "ui/device/Monitor.h"

#include <QPalette>

namespace leash::ui {

/// What one of a card's charts has to show. It points into the card's history, so it is not to be kept.
struct Topic {
    struct Line {
        enum class Style { Filled, Plain, Dashed };

        QString label;
        const Trend* trend = nullptr;
        QColor color;
        Style style = Style::Plain;
        QString text; // its value
    };

    QString headline;        // the value that stands for them all
    std::vector<Line> lines; // the first is that value's
    double leastTop = 0;     // of the scale
    bool showsThrottling = false;
    std::optional<double> ceiling; // that the user has set

    /// A card has a chart for each of these.
    static std::vector<Quantity> quantitiesOf(const Watched& card);

    /// The values are those at `cursor`, or else the latest. `process` adds the lines of the one with that pid.
    static Topic of(const Watched& card, Quantity quantity, std::optional<Instant> cursor, std::optional<int> process,
                    const QPalette& palette);
};

} // namespace leash::ui
