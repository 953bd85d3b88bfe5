#include "core/jobs/file/Array.h"

#include <cmath>

namespace leash {
namespace {

/// SplitMix64. The standard library's distributions differ from one implementation to the next.
std::uint64_t randomBits(std::uint64_t seed, std::uint64_t index)
{
    auto bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

/// As many bits as the type holds, so that rounding cannot reach 1.
template <int Digits>
Number fractionOf(std::uint64_t bits)
{
    return static_cast<Number>(bits >> (64 - Digits)) / static_cast<Number>(1ULL << Digits);
}

Number randomNumber(Scalar scalar, std::uint64_t bits)
{
    switch (scalar) {
    case Scalar::Bool: return bits >> 63;
    case Scalar::Half: return fractionOf<11>(bits);
    case Scalar::Float: return fractionOf<24>(bits);
    case Scalar::Double: return fractionOf<53>(bits);
    default: return bits;
    }
}

} // namespace

Array::Array(DataType type, std::uint64_t count)
    : m_type(std::move(type))
    , m_bytes(count * m_type.size, '\0')
{
}

Array::Array(DataType type, std::string bytes)
    : m_type(std::move(type))
    , m_bytes(std::move(bytes))
{
}

void Array::randomise(std::uint64_t seed, std::uint64_t first)
{
    for (std::uint64_t index = 0, end = numberCount(); index < end; ++index)
        set(index, randomNumber(scalarAt(index), randomBits(seed, first * m_type.components.size() + index)));
}

const Component& Array::componentOf(std::uint64_t index) const
{
    return m_type.components.size() == 1 ? m_type.components[0] : m_type.components[index % m_type.components.size()];
}

std::uint64_t Array::offsetOf(std::uint64_t index) const
{
    const auto element = m_type.components.size() == 1 ? index : index / m_type.components.size();
    return element * m_type.size + componentOf(index).offset;
}

} // namespace leash
