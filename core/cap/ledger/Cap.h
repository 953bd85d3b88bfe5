#pragma once

#include <algorithm>
#include <compare>
#include <string>
#include <string_view>

namespace leash {

/// The most share of wall time that dispatches may spend on a device, from 1 % to 100 %, or `auto`.
class Cap {
public:
    static constexpr Cap off() { return Cap(100); }
    static constexpr Cap initial() { return Cap(90); }

    /// All of the device while nobody else wants it. It counts as 100 %, and as a little stricter than `off`.
    static constexpr Cap automatic() { return Cap(100 - 0x1p-46); }

    /// The nearest cap to a percentage.
    static constexpr Cap nearest(double percent) { return Cap(std::clamp(percent, 1.0, 100.0)); }

    /// Reads "40", "40%", "off" or "auto".
    static Cap parse(std::string_view text);

    constexpr Cap() = default;

    constexpr double percent() const { return isAuto() ? 100 : m_percent; }
    constexpr double fraction() const { return percent() / 100; }
    constexpr bool isOff() const { return m_percent >= 100; }
    constexpr bool isAuto() const { return m_percent == automatic().m_percent; }

    /// "40 %", "off" or "auto".
    std::string text() const;

    /// "40", "off" or "auto".
    std::string word() const;

    constexpr auto operator<=>(const Cap&) const = default;

private:
    constexpr explicit Cap(double percent)
        : m_percent(percent)
    {
    }

    double m_percent = 100;
};

} // namespace leash
