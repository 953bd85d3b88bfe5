#include "core/jobs/results/Moments.h"

#include "core/base/Text.h"
#include "core/jobs/results/FiniteNumbers.h"

namespace leash {
namespace {

/// Knuth's two-sum.
void addExactly(Number& sum, Number& roundedOff, Number number)
{
    const auto next = sum + number;
    const auto added = next - sum;
    roundedOff += (sum - (next - added)) + (number - added);
    sum = next;
}

} // namespace

Moments Moments::of(std::string_view elements, const DataType& type, std::size_t component)
{
    Moments moments;
    forEachFinite(elements, type, component, [&](Number number) {
        ++moments.m_count;
        addExactly(moments.m_sum, moments.m_roundedOff, number);
    });
    Number roundedOff = 0;
    forEachFinite(elements, type, component, [&, mean = moments.mean()](Number number) {
        addExactly(moments.m_squares, roundedOff, (number - mean) * (number - mean));
    });
    moments.m_squares += roundedOff;
    return moments;
}

void Moments::add(const Moments& other)
{
    if (other.m_count == 0)
        return;
    const auto gap = other.mean() - mean();
    const auto weight = static_cast<Number>(m_count) * other.m_count / (m_count + other.m_count);
    m_squares += other.m_squares + gap * gap * weight;
    m_count += other.m_count;
    addExactly(m_sum, m_roundedOff, other.m_sum);
    m_roundedOff += other.m_roundedOff;
}

Number Moments::deviation() const
{
    return m_count > 0 ? std::sqrt(m_squares / static_cast<Number>(m_count)) : 0;
}

// As text, since JSON's numbers are only doubles.

void to_json(Json& json, const Moments& moments)
{
    json = Json::array({moments.m_count});
    for (const auto number : {moments.m_sum, moments.m_roundedOff, moments.m_squares}) {
        std::array<char, 64> text{};
        json.push_back(std::string(text.data(), std::to_chars(text.begin(), text.end(), number).ptr));
    }
}

void from_json(const Json& json, Moments& moments)
{
    const auto numberAt = [&](int index) { return parseNumber<Number>(json.at(index).get<std::string>()).value(); };
    json.at(0).get_to(moments.m_count);
    moments.m_sum = numberAt(1);
    moments.m_roundedOff = numberAt(2);
    moments.m_squares = numberAt(3);
}

} // namespace leash
