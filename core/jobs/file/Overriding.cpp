#include "core/jobs/file/Overriding.h"

#include "core/base/Text.h"

namespace leash {
namespace {

/// `key = value` as a table, with a value that is not TOML taken for text, so that `n=2^20` needs no quotes.
toml::table parseOption(const std::string& option, std::string_view key, std::string_view value)
{
    checkDepthOfKeys(value, option);
    const auto parse = [&](std::string_view text) { return toml::parse(fmt::format("{} = {}", key, text), option); };
    try {
        try {
            return parse(value);
        } catch (const toml::parse_error&) {
            if (value.empty() || value.find_first_of("{[\"'") == 0)
                throw;
            return parse(inlineText({toml::value(std::string(value)), ""}));
        }
    } catch (const toml::parse_error& error) {
        throw badInput("{}: '{}' cannot be read: {}", option, value.substr(0, 80), error.description());
    }
}

/// "64, max(a, b)" or "[64, 64]".
Amounts parseSizes(const std::string& option, std::string_view text)
{
    if (trimmed(text).starts_with('['))
        return readAmounts({*parseOption(option, "sizes", trimmed(text)).get("sizes"), ""});
    Amounts sizes{{}, option};
    int depth = 0;
    for (std::size_t begin = 0, end = 0; end <= text.size(); ++end) {
        const char c = end < text.size() ? text[end] : '\0';
        depth += (c == '(') - (c == ')');
        if (end == text.size() || (c == ',' && depth == 0)) {
            sizes.value.push_back(
                readAmount({*parseOption(option, "size", trimmed(text.substr(begin, end - begin))).get("size"), ""}));
            begin = end + 1;
        }
    }
    return sizes;
}

} // namespace

std::optional<std::string> applySetting(toml::table& arguments, std::string_view setting)
{
    const auto equals = setting.find('=');
    if (equals == std::string_view::npos)
        throw badInput("--set {}: write NAME=VALUE", setting);
    const auto path = split(trimmed(setting.substr(0, equals)), '.');
    const auto option = fmt::format("--set {}", fmt::join(path, "."));
    auto parsed = parseOption(option, "value", trimmed(setting.substr(equals + 1)));
    const bool isNew = !arguments.contains(path[0]);

    auto* owner = path.size() == 1 ? &arguments : arguments[path[0]].as_table();
    if (!owner || path.size() > 2)
        throw badInput("{}: '{}' is not a buffer of this job; give all of it, as in {}={{count=100}}", option, path[0],
                       path[0]);
    parsed["value"].visit([&](auto& node) { owner->insert_or_assign(path.back(), std::move(node)); });
    return isNew ? std::optional<std::string>(path[0]) : std::nullopt;
}

void applyToLaunch(const Overrides& overrides, JobFile& job)
{
    if (job.isPipeline && (overrides.kernel || overrides.global || overrides.local || overrides.offset))
        throw badInput("{} is a pipeline, so --kernel, --global, --local and --offset do not apply; use --set",
                       job.path.string());
    auto& step = job.steps.front();
    if (overrides.kernel)
        step.kernel = {*overrides.kernel, "--kernel"};
    if (overrides.global)
        step.global = parseSizes("--global", *overrides.global);
    if (overrides.local)
        step.local =
            trimmed(*overrides.local).empty() ? std::nullopt : std::optional(parseSizes("--local", *overrides.local));
    if (overrides.offset)
        step.offset = parseSizes("--offset", *overrides.offset);
}

void redefine(std::vector<std::string>& options, const std::string& define)
{
    const auto nameIn = [](const std::string& text) { return text.substr(0, text.find('=')); };
    if (nameIn(define).empty())
        throw badInput("-D {}: write NAME or NAME=VALUE", define);
    for (auto option = options.begin(); option != options.end();) {
        const bool isSplit = *option == "-D" && option + 1 != options.end();
        const auto next = option + (isSplit ? 2 : 1);
        const bool isSame = nameIn(isSplit ? "-D" + option[1] : *option) == "-D" + nameIn(define);
        option = isSame ? options.erase(option, next) : next;
    }
    options.push_back("-D" + define);
}

} // namespace leash
