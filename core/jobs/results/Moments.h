#pragma once

#include "core/base/Json.h"
#include "core/kernel/model/Number.h"

namespace leash {

/// The sum and the spread of some finite numbers, good to a double's last digit. It costs several times as much as a
/// NumberSummary, which plots make for every pixel.
class Moments {
public:
    /// Of one component of each of the elements.
    static Moments of(std::string_view elements, const DataType& type, std::size_t component);

    void add(const Moments& other);

    Number sum() const { return m_sum + m_roundedOff; }
    Number mean() const { return m_count > 0 ? sum() / static_cast<Number>(m_count) : 0; }

    /// The standard deviation of the numbers themselves, as NumPy's `std` has it.
    Number deviation() const;

    friend void to_json(Json& json, const Moments& moments);
    friend void from_json(const Json& json, Moments& moments);

private:
    std::uint64_t m_count = 0;
    Number m_sum = 0;
    Number m_roundedOff = 0; // from m_sum, so that small numbers survive beside large ones that cancel
    Number m_squares = 0;    // of the distances from the mean
};

} // namespace leash
