#include "ui/results/BufferPicture.h"

#include <cmath>

namespace leash::ui {
namespace {

constexpr QRgb notFiniteColor = qRgb(255, 40, 60);
constexpr std::size_t colorChannels = 3;

/// Lightness rises all along it, so it reads the same in grey and with any colour vision.
constexpr std::array ramp{qRgb(10, 12, 44), qRgb(38, 66, 140), qRgb(34, 140, 160), qRgb(120, 205, 130),
                          qRgb(252, 244, 170)};

double stretched(double fraction, bool isLogarithmic)
{
    constexpr double decades = 1000;
    fraction = std::clamp(fraction, 0.0, 1.0);
    return isLogarithmic ? std::log1p(fraction * (decades - 1)) / std::log(decades) : fraction;
}

} // namespace

bool BufferPicture::isInColor() const
{
    const auto components = selection.buffer.type.components.size();
    return !selection.component && (components == colorChannels || components == colorChannels + 1);
}

std::pair<Number, Number> BufferPicture::range() const
{
    NumberSummary all;
    for (const auto component : selection.components(isInColor() ? colorChannels : 1))
        all.add(selection.buffer.summaries.at(component));
    // Colours that are in one of their usual ranges are shown as they are.
    if (isInColor() && selection.buffer.type.commonScalar() == Scalar::UChar)
        return {0, UINT8_MAX};
    if (isInColor() && all.least >= 0 && all.most <= 1)
        return {0, 1};
    return {all.least, all.most};
}

QRgb BufferPicture::colorAt(double fraction) const
{
    if (selection.buffer.type.commonScalar() == Scalar::UChar) {
        const int grey = qRound(UINT8_MAX * stretched(fraction, isLogarithmic));
        return qRgb(grey, grey, grey);
    }
    const double along = stretched(fraction, isLogarithmic) * (ramp.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(along), ramp.size() - 2);
    const auto mix = [&](int (*channel)(QRgb)) {
        return qRound(
            std::lerp(channel(ramp.at(below)), channel(ramp.at(below + 1)), along - static_cast<double>(below)));
    };
    return qRgb(mix(qRed), mix(qGreen), mix(qBlue));
}

QImage BufferPicture::render(const QRect& part, int step) const
{
    const auto& buffer = selection.buffer;
    const auto components = selection.components(isInColor() ? colorChannels : 1);
    const auto fractionOf = [ends = range()](const NumberSummary& summary) {
        const auto [least, most] = ends;
        return most > least ? static_cast<double>((summary.sum / summary.finite - least) / (most - least)) : 0.5;
    };
    const auto colorOf = [&](const NumberSummary* channels) {
        if (!std::all_of(channels, channels + components.size(), std::mem_fn(&NumberSummary::isAllFinite)))
            return notFiniteColor;
        if (channels[0].finite == 0)
            return qRgba(0, 0, 0, 0);
        const auto level = [&](int channel) {
            return qRound(UINT8_MAX * stretched(fractionOf(channels[channel]), isLogarithmic));
        };
        return components.size() == colorChannels ? qRgb(level(0), level(1), level(2)) : colorAt(fractionOf(*channels));
    };

    QImage image((part.width() + step - 1) / step, (part.height() + step - 1) / step,
                 QImage::Format_ARGB32_Premultiplied);
    std::vector<NumberSummary> sums(image.width() * components.size());
    for (int y = 0; y < image.height(); ++y) {
        std::ranges::fill(sums, NumberSummary{});
        for (int row = y * step; row < std::min((y + 1) * step, part.height()); ++row) {
            const auto rowStart = (part.top() + row) * selection.columns() + part.left();
            const auto rowEnd = std::min(rowStart + part.width(), buffer.count);
            auto sum = sums.begin();
            for (auto at = rowStart; at < rowEnd; at += step) {
                const auto elements = buffer.elements(at, std::min<std::uint64_t>(step, rowEnd - at));
                for (const auto component : components)
                    (sum++)->add(NumberSummary::of(elements, buffer.type, component));
            }
        }
        auto* pixels = reinterpret_cast<QRgb*>(image.scanLine(y));
        for (int x = 0; x < image.width(); ++x)
            pixels[x] = colorOf(&sums[x * components.size()]);
    }
    return image;
}

} // namespace leash::ui
