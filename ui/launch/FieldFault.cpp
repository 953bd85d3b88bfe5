#include "ui/launch/FieldFault.h"

#include "core/base/Text.h"
#include "ui/launch/JobDraft.h"

#include <QRegularExpression>

namespace leash::ui {
namespace {

QString withFormRemedies(QString text)
{
    constexpr std::array<std::pair<const char*, const char*>, 8> phrases{
        {{"is not a scalar in [args]; add it there, or correct the name", "is not the name of a number in this form"},
         {"; add count = N", "; give it one"},
         {"but count is", "but the size is"},
         {", or remove count", ", or empty the size"},
         {"takes no count or shape, but a size", "needs a size"},
         {"as in size = [64, 64]", "as in 64, 64"},
         {"a tolerance goes with expect; add that, or remove this", "a tolerance needs something to expect"},
         {"choose another with --out", "choose another"}}};
    for (const auto& [engines, forms] : phrases)
        text.replace(engines, forms);
    return text;
}

} // namespace

std::optional<FieldFault> FieldFault::in(const std::string& message, const fs::path& jobFile)
{
    static const QRegularExpression pattern(
        R"(^(?:(?:--set |\d+: args\.)(?<entry>[^:.]+)(?:\.(?<part>\w+))?|(?:--|\d+: )(?<size>global|local|offset)): (?<text>.*))",
        QRegularExpression::DotMatchesEverythingOption);
    const auto file = jobFile.string() + ':';
    const auto match =
        pattern.match(QString::fromStdString(message.substr(message.starts_with(file) ? file.size() : 0)));
    if (!match.hasMatch())
        return std::nullopt;
    const auto size = match.captured("size").toStdString();
    return FieldFault{size.empty() ? match.captured("entry").toStdString() : "--" + size,
                      match.captured("part").toStdString(), withFormRemedies(match.captured("text")).toStdString()};
}

std::string FieldFault::full() const
{
    const auto name = key == JobDraft::globalKey ? "Global size"
        : key == JobDraft::localKey              ? "Local size"
        : key == JobDraft::offsetKey             ? "Offset"
                                                 : key;
    return fmt::format("{}{}: {}", name, part.empty() ? "" : ", " + lowercase(titleOfPart(part)), text);
}

std::string titleOfPart(const std::string& part)
{
    if (part == "count")
        return "Size";
    if (part == "fill" || part == "values" || part == "init" || part == "file")
        return "Contents";
    auto title = part;
    title.front() = static_cast<char>(std::toupper(title.front()));
    return title;
}

std::string inFormWords(const std::string& message)
{
    // A finding has its file and line before the option.
    static const QRegularExpression option(R"(--(set [^:\s]+|global|local|offset): )");
    const auto text = QString::fromStdString(message);
    const auto start = text.indexOf(option);
    const auto fault = start < 0 ? std::nullopt : FieldFault::in(text.mid(start).toStdString(), {});
    return fault ? text.left(start).toStdString() + fault->full() : message;
}

} // namespace leash::ui
