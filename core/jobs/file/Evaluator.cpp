#include "core/jobs/file/Evaluator.h"

#include "core/base/Text.h"

#include <muParser.h>

#include <cmath>

namespace leash {
namespace {

constexpr int deepestChain = 100;
constexpr std::size_t longestExpression = 4000;

/// Expressions are worked out in doubles, which hold whole numbers up to here.
constexpr Number largestExact = 0x1p53L;

/// A kernel's parameters can have accents.
std::string nameCharacters()
{
    std::string characters = "_";
    for (int c = 1; c < 256; ++c) {
        if (c >= 128 || std::isalnum(c))
            characters += static_cast<char>(c);
    }
    return characters;
}

bool isCalculated(const Amount& amount)
{
    const auto* text = std::get_if<std::string>(&amount.value);
    return text && !readNumber(trimmed(*text));
}

} // namespace

Evaluator::Evaluator(const JobFile& job, double deviceSpeed)
    : m_job(job)
    , m_deviceSpeed(deviceSpeed)
{
}

Number Evaluator::number(const Amount& amount)
{
    const auto* text = std::get_if<std::string>(&amount.value);
    if (!text)
        return std::get<Number>(amount.value);
    if (const auto literal = readNumber(trimmed(*text)))
        return *literal;
    return m_job.entry(trimmed(*text)) ? valueOf(std::string(trimmed(*text)), amount) : calculate(*text, amount);
}

Number Evaluator::numberOf(Scalar scalar, const Amount& amount)
{
    auto value = number(amount);
    if (!isFloating(scalar) && isCalculated(amount) && !m_job.entry(trimmed(std::get<std::string>(amount.value)))) {
        if (std::abs(value) >= largestExact && std::isfinite(value))
            throw amount.error("expressions are exact only below 2^53; write the number out");
        // 0.1 * 30 is meant to be 3.
        if (const auto nearest = std::round(value);
            std::abs(value - nearest) <= std::min(std::abs(value) * 0x1p-51L, 1e-6L))
            value = nearest;
    }
    if (!fits(scalar, value)) {
        throw amount.error("{} does not fit {}; give {}", formatNumber(value), nameOf(scalar),
                           isFloating(scalar) ? "a smaller number" : "a whole number in its range");
    }
    return value;
}

std::uint64_t Evaluator::whole(const Amount& amount, std::uint64_t least)
{
    const auto value = number(amount);
    if (!(value >= least && value < 0x1p63L) || std::abs(value - std::round(value)) > 1e-6L)
        throw amount.error("this comes out as {}; it must be a whole number, {} or more", formatNumber(value), least);
    return static_cast<std::uint64_t>(numberOf(Scalar::ULong, amount));
}

Number Evaluator::valueOf(const std::string& name, const Amount& user)
{
    const auto* entry = m_job.entry(name);
    if (!entry && name == "device_speed")
        return m_deviceSpeed;
    if (!entry && name == "pi")
        return M_PI;
    const auto* amount = entry ? std::get_if<Amount>(&entry->value) : nullptr;
    if (!amount)
        throw user.error("'{}' is not a scalar in [args]; add it there, or correct the name", name);

    const auto [known, isNew] = m_values.try_emplace(name);
    if (const auto value = known->second)
        return *value;
    if (!isNew)
        throw user.error("'{}' depends on itself; give one entry of the circle a number", name);
    if (++m_depth > deepestChain)
        throw user.error("entries depend on one another more than {} deep", deepestChain);
    const auto value = number(*amount);
    --m_depth;
    known->second = value;
    return value;
}

Number Evaluator::calculate(const std::string& expression, const Amount& amount)
{
    if (expression.size() > longestExpression)
        throw amount.error("this is longer than {} characters; give parts of it entries of their own",
                           formatCount(longestExpression));
    try {
        mu::Parser parser;
        parser.DefineNameChars(nameCharacters().c_str());
        parser.DefineFun("floor", static_cast<double (*)(double)>(std::floor));
        parser.DefineFun("ceil", static_cast<double (*)(double)>(std::ceil));
        parser.DefineFun("round", static_cast<double (*)(double)>(std::round));
        parser.DefineFun("pow", static_cast<double (*)(double, double)>(std::pow));
        parser.DefineFun("mod", static_cast<double (*)(double, double)>(std::fmod));
        parser.SetExpr(expression);
        for (const auto& [name, unused] : mu::varmap_type(parser.GetUsedVar()))
            parser.DefineConst(name, static_cast<double>(valueOf(name, amount)));

        const double value = parser.Eval();
        if (parser.GetNumResults() != 1)
            throw amount.error("'{}' is several expressions; write a number without commas, and a list in [ ]",
                               expression);
        return value;
    } catch (const mu::ParserError& error) {
        throw amount.error("'{}' is not an expression: {}", expression.substr(0, 80), error.GetMsg());
    }
}

} // namespace leash
