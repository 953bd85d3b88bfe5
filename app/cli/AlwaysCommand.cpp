#include "app/cli/RunOptions.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/programs/always/Always.h"

namespace leash::cli {
namespace {

struct AlwaysOptions : RunOptions {
    std::optional<std::string> program;
    bool removes = false;
    bool asJson = false;

    /// For `run`, which may be started in any folder.
    std::vector<std::string> words() const
    {
        auto all = requestFor({program.value_or("")}).options();
        if (report)
            all.insert(all.end(), {"--report", reportsToStandardOutput() ? *report : fs::absolute(*report).string()});
        if (isQuiet)
            all.emplace_back("--quiet");
        return all;
    }
};

Json alwaysJson(const always::Program& program)
{
    return {{"name", program.name},
            {"program", program.path},
            {"options", program.options},
            {"wrapper", program.wrapper},
            {"menu_entries", program.menuEntries},
            {"warnings", program.warnings}};
}

void printWarnings(const always::Program& program)
{
    std::fflush(stdout);
    for (const auto& warning : program.warnings)
        fmt::print(stderr, "gpuleash: warning: {}\n", printable(warning));
}

void listAlways(bool asJson)
{
    const auto programs = always::list();
    auto json = Json::array();
    std::vector<Row> rows{{"NAME", "OPTIONS", "IN THE MENU", "PROGRAM"}};
    for (const auto& each : programs) {
        json.push_back(alwaysJson(each));
        rows.push_back({each.name, shellLineOf(each.options), each.menuEntries.empty() ? "no" : "yes", each.path});
    }
    if (asJson) {
        fmt::print("{}\n", dump({{"programs", json}}, 2));
        return;
    }
    fmt::print(
        "{}", programs.empty() ? "No program is always leashed. `gpuleash always PROGRAM` adds one.\n" : tableOf(rows));
    std::ranges::for_each(programs, printWarnings);
}

void addAlways(const AlwaysOptions& options)
{
    const auto words = options.words();
    options.checkCanReport();
    const auto added = always::add(options.program.value(), words);
    if (options.asJson) {
        fmt::print("{}\n", dump(alwaysJson(added), 2));
        return;
    }
    auto text = fmt::format("From its next start, {} is leashed{}.\n  wrapper     {}\n", added.name,
                            words.empty() ? "" : ", with " + shellLineOf(words), added.wrapper.string());
    for (const auto& entry : added.menuEntries)
        text += fmt::format("  menu entry  {}\n", entry.string());
    fmt::print("{}In a shell that has started it before, type `hash -r` first.\n", printable(text));
    printWarnings(added);
}

void removeAlways(const AlwaysOptions& options)
{
    if (const auto words = options.words(); !words.empty())
        throw badInput("--remove does not go with {}", words.front());
    for (const auto& note : always::remove(options.program.value()))
        fmt::print(stderr, "gpuleash: {}\n", printable(note));
    fmt::print("{} is no longer always leashed. In a shell that has started it before, type `hash -r`.\n",
               printable(*options.program));
}

ExitStatus runAlways(const AlwaysOptions& options)
{
    if (!options.program && (options.removes || !options.words().empty()))
        throw badInput("name the program, as in `gpuleash always blender {}`",
                       options.removes ? "--remove" : "--cap 50");
    if (!options.program)
        listAlways(options.asJson);
    else if (options.removes)
        removeAlways(options);
    else
        addAlways(options);
    return ExitStatus::Done;
}

} // namespace

void addAlwaysCommand(CLI::App& app, Action& action)
{
    auto [command, options] = addCommand<AlwaysOptions>(
        app, action, "always", "Have a program start leashed from now on, or list those that do", runAlways);
    command.add_option("PROGRAM", options.program, "Its name or its path, without arguments")->type_name("");
    auto* json = command.add_flag("--json", options.asJson, "As JSON");
    command.add_flag("--remove", options.removes, "Take it back")->excludes(json);
    options.addTo(command);
}

} // namespace leash::cli
