#include "core/kernel/model/BuildSteps.h"

#include "core/kernel/model/Tokens.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <unistd.h>

namespace leash {
namespace {

constexpr auto npos = std::string_view::npos;

/// The hint on unrolling with which the text starts, if it does.
std::string_view firstHint(std::string_view text, std::string_view token)
{
    if (token == "#") {
        const auto line = text.substr(0, std::min(endOfLine(text), text.substr(0, endOfLine(text)).find("/*")));
        const auto word = std::min(line.find_first_not_of(" \t", 1), line.size());
        return line.substr(word).starts_with("pragma") && line.find("unroll") != npos ? line : "";
    }
    if (token != "_Pragma" && token != "__attribute__")
        return {};
    auto end = token.size();
    for (int depth = 0; end < text.size();) {
        const char c = text[end++];
        depth += (c == '(') - (c == ')');
        if (c == ')' && depth == 0)
            break;
    }
    const auto hint = text.substr(0, end);
    return hint.find(token == "_Pragma" ? "unroll" : "opencl_unroll_hint") != npos ? hint : "";
}

/// Without its own hints, and with `hint` before each `for`.
std::string rehinted(std::string_view source, std::string_view hint)
{
    std::string result;
    while (!source.empty()) {
        auto token = firstToken(source);
        if (const auto own = firstHint(source, token); !own.empty()) {
            token = own;
            for (auto lines = std::ranges::count(own, '\n'); lines > 0; --lines)
                result += "\\\n";
        } else {
            result += token == "for" ? hint : "";
            result += token;
        }
        source.remove_prefix(token.size());
    }
    return result;
}

} // namespace

std::string_view describe(BuildStep step)
{
    constexpr std::array words{"as written", "with loop unrolling off", "with -O1", "with -O0", "with -cl-opt-disable"};
    return words.at(static_cast<std::size_t>(step));
}

BuildVariant variantOf(BuildStep step, std::string_view source, std::vector<std::string> options)
{
    if (step == BuildStep::AsWritten)
        return {step, std::string(source), std::move(options)};
    if (step != BuildStep::NoUnrolling) {
        const std::string flag = step == BuildStep::O1 ? "-O1" : step == BuildStep::O0 ? "-O0" : "-cl-opt-disable";
        std::erase_if(options, [&](const std::string& option) {
            return option == flag || (option.size() == 3 && option.starts_with("-O"));
        });
        options.push_back(flag);
    }
    // No build option turns unrolling off in every driver, and none overrules a pragma.
    return {step, rehinted(source, "_Pragma(\"unroll 1\") "), std::move(options)};
}

bool hasUnrollHints(std::string_view source)
{
    return rehinted(source, "") != source;
}

std::uint64_t buildMemoryLimit()
{
    return std::min<std::uint64_t>(sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE), 4UL << 30);
}

std::uint64_t memoryHeldBy(int pid)
{
    std::uint64_t mapped = 0;
    std::uint64_t resident = 0;
    std::uint64_t backed = 0;
    std::ifstream("/proc/" + std::to_string(pid) + "/statm") >> mapped >> resident >> backed;
    return (resident - backed) * sysconf(_SC_PAGESIZE);
}

} // namespace leash
