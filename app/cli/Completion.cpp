// The answer to `__complete` is a line that says what the shell should add by itself: `nothing`, `files`, `jobs` (.toml
// and .cl files), `folders`, or `program N` (a command line from the Nth word on). Then comes a line for each
// candidate, with its description after a tab.

#include "app/cli/Completion.h"

#include "core/base/Text.h"
#include "core/jobs/file/Examples.h"
#include "core/jobs/queue/Jobs.h"

namespace leash::cli {
namespace {

struct Completions {
    std::string also = "nothing";
    std::vector<std::pair<std::string, std::string>> candidates;
};

bool takesValue(const CLI::Option& option)
{
    return option.get_items_expected_max() > 0;
}

Completions valuesOf(const CLI::Option& option)
{
    static const std::map<std::string, std::vector<std::string>> usual{{"CAP", {"25", "50", "75", "off", "auto"}},
                                                                       {"--slice", {"500us", "2ms", "10ms", "min"}}};
    const auto name = valueNameOf(option);
    Completions result;
    const auto known = usual.find(usual.contains(name) ? name : option.get_name());
    for (const auto& choice : known == usual.end() ? choicesOf(option) : known->second)
        result.candidates.emplace_back(choice, "");

    if (name == "FILE" && option.get_positional()) {
        result.also = "jobs";
        for (const auto& example : examples())
            result.candidates.emplace_back(example.name, example.title);
    } else if (name == "FILE" || name == "DIR") {
        result.also = name == "FILE" ? "files" : "folders";
    } else if (name == "ID") {
        constexpr std::size_t mostJobs = 30;
        const bool isPast = option.get_description().find("history") != std::string::npos;
        Board board;
        for (const auto& job : Jobs(board).list(isPast)) {
            if (isPast == (job.stage == Stage::Ended) && result.candidates.size() < mostJobs) {
                result.candidates.emplace_back(std::to_string(numberOf(job.id())),
                                               fmt::format("{}, {}", job.record.request.name(), job.state()));
            }
        }
    }
    return result;
}

/// The last of `words` is the one that is being typed.
Completions complete(const CLI::App& app, const std::vector<std::string>& words)
{
    const auto* command = &app;
    const CLI::Option* awaitsValue = nullptr;
    std::size_t positionals = 0;
    bool hasOptions = true;
    const auto nextPositional = [&]() -> const CLI::Option* {
        const auto all = command->get_options([](const CLI::Option* option) { return option->get_positional(); });
        if (positionals < all.size())
            return all[positionals];
        return !all.empty() && all.back()->get_items_expected_max() > 1 ? all.back() : nullptr;
    };

    for (std::size_t index = 0; index < words.size(); ++index) {
        const auto& word = words[index];
        const bool isOption = hasOptions && word.starts_with('-');
        // A program without arguments can have more of our options after it.
        if (const auto* next = nextPositional(); !awaitsValue && !isOption && next && next->get_name() == "PROGRAM"
            && (next->get_items_expected_max() > 1 || index + 1 == words.size()))
            return {fmt::format("program {}", index + 1)};
        if (index + 1 == words.size() || std::exchange(awaitsValue, nullptr))
            continue;
        if (isOption) {
            hasOptions = word != "--";
            const auto* option = command->get_option_no_throw(word);
            awaitsValue = option && takesValue(*option) ? option : nullptr;
        } else if (const auto named =
                       command->get_subcommands([&](const CLI::App* sub) { return sub->check_name(word); });
                   !named.empty()) {
            command = named.front();
        } else {
            ++positionals;
        }
    }
    if (awaitsValue)
        return valuesOf(*awaitsValue);

    Completions result;
    const bool isOption = hasOptions && words.back().starts_with('-');
    if (const auto* next = nextPositional(); next && !isOption) {
        result = valuesOf(*next);
        // Commands would be lost among the examples.
        if (command == &app && words.back().empty())
            result = {};
    }
    for (const auto* sub : command->get_subcommands({})) {
        if (positionals == 0)
            result.candidates.emplace_back(sub->get_name(), sub->get_description());
    }
    if (isOption || (hasOptions && result.also == "nothing" && result.candidates.empty())) {
        for (const auto* option : command->get_options()) {
            for (const auto& flag : flagsOf(*option))
                result.candidates.emplace_back(flag, option->get_description());
        }
    }
    return result;
}

} // namespace

std::string valueNameOf(const CLI::Option& option)
{
    if (option.get_positional())
        return option.get_name();
    const auto type = takesValue(option) ? option.get_type_name() : "";
    return type.substr(0, type.find(':'));
}

std::vector<std::string> choicesOf(const CLI::Option& option)
{
    const auto type = option.get_type_name();
    const auto open = type.find('{');
    if (open == std::string::npos)
        return {};
    const auto choices = split(std::string_view(type).substr(open + 1, type.find('}') - open - 1), ',');
    return {choices.begin(), choices.end()};
}

std::vector<std::string> flagsOf(const CLI::Option& option)
{
    std::vector<std::string> flags;
    for (const auto& name : option.get_snames())
        flags.push_back('-' + name);
    for (const auto& name : option.get_lnames())
        flags.push_back("--" + name);
    return flags;
}

bool describeSelf(const CLI::App& app, std::span<char*> words)
{
    if (words.size() == 1 && std::string_view(words[0]) == "__manual") {
        fmt::print("{}", manualOf(app));
        return true;
    }
    if (words.size() < 2 || std::string_view(words[0]) != "__complete")
        return false;

    auto [also, candidates] = complete(app, {words.begin() + 1, words.end()});
    fmt::print("{}\n", also);
    for (auto& [word, description] : candidates) {
        std::ranges::replace_if(description, [](unsigned char each) { return each < ' '; }, ' ');
        if (word.starts_with(words.back()))
            fmt::print("{}\t{}\n", word, description);
    }
    return true;
}

} // namespace leash::cli
