#include "app/cli/Completion.h"

#include <fmt/format.h>

namespace leash::cli {
namespace {

std::string roff(std::string_view text)
{
    std::string result = "\\&";
    for (const char each : text) {
        if (each == '\n')
            result += "\n\\&";
        else
            result += each == '\\' ? "\\e" : each == '-' ? "\\-" : std::string(1, each);
    }
    return result;
}

std::string entryOf(const CLI::Option& option)
{
    std::string names;
    for (const auto& flag : flagsOf(option))
        names += fmt::format("{}\\fB{}\\fR", names.empty() ? "" : ", ", roff(flag));
    std::string value;
    for (const auto& choice : choicesOf(option))
        value += (value.empty() ? "" : "|") + choice;
    return fmt::format(".TP\n{}{}\\fI{}\\fR\n{}\n", names, names.empty() ? "" : " ",
                       roff(value.empty() ? valueNameOf(option) : value), roff(option.get_description()));
}

std::string sectionOf(const CLI::App& command, const std::string& path)
{
    auto usage = path;
    std::string entries;
    for (const auto* option : command.get_options()) {
        if (option->get_positional()) {
            const auto name = option->get_name() + (option->get_items_expected_max() > 1 ? "..." : "");
            usage += option->get_required() ? ' ' + name : " [" + name + ']';
        }
        if (option != command.get_help_ptr() || !command.get_parent())
            entries += entryOf(*option);
    }
    auto text = fmt::format(".SS {}\n{}\n{}", roff(usage), roff(command.get_description()), entries);
    if (!command.get_footer().empty())
        text += fmt::format(".PP\n{}\n", roff(command.get_footer()));
    for (const auto* sub : command.get_subcommands({}))
        text += sectionOf(*sub, path + ' ' + sub->get_name());
    return text;
}

} // namespace

std::string manualOf(const CLI::App& app)
{
    return sectionOf(app, app.get_name());
}

} // namespace leash::cli
