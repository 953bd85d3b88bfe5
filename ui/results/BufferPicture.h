#pragma once

#include "ui/results/BufferSelection.h"

#include <QImage>

namespace leash::ui {

/// Turns a two-dimensional buffer into pixels. Three or four components together are red, green and blue; a single one
/// goes from dark to light between its least and its most, in grey if it is a byte. What is not finite is red.
struct BufferPicture {
    BufferSelection selection;
    bool isLogarithmic = false;

    bool isInColor() const;

    /// The values at the two ends of the scale.
    std::pair<Number, Number> range() const;

    /// A part of it, in which each pixel is the mean of `step` × `step` elements. Takes a while.
    QImage render(const QRect& part, int step) const;

    QRect rect() const { return {0, 0, static_cast<int>(selection.columns()), static_cast<int>(selection.rows())}; }

    /// The colour of a value that is this far, from 0 to 1, along the scale.
    QRgb colorAt(double fraction) const;
};

} // namespace leash::ui
