#include "core/kernel/model/Finding.h"

#include "core/base/Files.h"
#include "core/base/Json.h"
#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash {

std::string Finding::text() const
{
    const auto place = kernel ? " in " + *kernel : "";
    return Remark{remark.where, fmt::format("{}{}: {} [{}]", isError ? "error" : "warning", place, remark.text, id)}
        .full();
}

std::string Finding::withSourceLine() const
try {
    // A #line can name any file, even one without an end.
    const auto& [file, line] = remark.where;
    const auto source = fs::is_regular_file(file) ? readTextFile(file) : "";
    const auto lines = split(source, '\n');
    if (line == 0 || line > lines.size() || source.empty())
        return text();
    return fmt::format("{}\n{:5} | {}", text(), line, trimmed(lines[line - 1]).substr(0, 200));
} catch (const std::runtime_error&) {
    return text();
}

void to_json(Json& json, const Finding& finding)
{
    json = {{"id", finding.id},
            {"severity", finding.isError ? "error" : "warning"},
            {"file", finding.remark.where.file},
            {"line", finding.remark.where.line},
            {"message", finding.remark.text}};
    if (finding.kernel)
        json["kernel"] = *finding.kernel;
}

void from_json(const Json& json, Finding& finding)
{
    finding = {json.at("id"), json.at("severity") == "error", {{json.at("file"), json.at("line")}, json.at("message")}};
    json.value("kernel", Json()).get_to(finding.kernel);
}

} // namespace leash
