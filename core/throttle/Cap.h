#pragma once

#include <algorithm>
#include <compare>
#include <string>
#include <string_view>

namespace leash {

/// The most share of wall time that dispatches may spend on a device, from 1 % to 100 %.
class Cap {
public:
    static constexpr Cap off() { return Cap(100); }
    static constexpr Cap initial() { return Cap(90); }

    /// The nearest cap to a percentage.
    static constexpr Cap nearest(double percent) { return Cap(std::clamp(percent, 1.0, 100.0)); }

    /// Reads "40", "40%" or "off".
    static Cap parse(std::string_view text);

    constexpr Cap() = default;

    constexpr double percent() const { return m_percent; }
    constexpr double fraction() const { return m_percent / 100; }
    constexpr bool isOff() const { return m_percent >= 100; }

    /// "40 %" or "off".
    std::string text() const;

    constexpr auto operator<=>(const Cap&) const = default;

private:
    constexpr explicit Cap(double percent)
        : m_percent(percent)
    {
    }

    double m_percent = 100;
};

} // namespace leash
