#include "core/kernel/checker/Findings.h"

namespace leash::checker {

void Findings::add(const Instance& instance, llvm::function_ref<std::string()> describe)
{
    const auto rankOf = [](const Instance& one) { return std::tuple(!one.isError, one.where, one.item); };
    const auto [kept, isNew] = m_kept.try_emplace({instance.id, instance.cause});
    if (isNew || rankOf(instance) < rankOf(kept->second.first))
        kept->second = {instance, describe()};
}

bool Findings::has(std::string_view id) const
{
    const auto first = m_kept.lower_bound({id, 0});
    return first != m_kept.end() && first->first.first == id;
}

std::vector<Finding> Findings::list() const
{
    std::vector<std::pair<Instance, std::string>> kept;
    for (const auto& [cause, one] : m_kept)
        kept.push_back(one);
    // A launch of the wrong size is often the cause of the rest.
    std::ranges::sort(kept, {}, [](const auto& one) {
        return std::tuple(one.first.id != "launch-size", one.first.where, one.first.id);
    });

    std::vector<Finding> findings;
    for (const auto& [instance, text] : kept)
        findings.push_back({std::string(instance.id), instance.isError, {m_source.lineOf(instance.where), text}});
    return findings;
}

std::string Findings::lineOf(const Stmt* statement) const
{
    return fmt::format("line {}", m_source.lineOf(statement).line);
}

std::string Findings::quote(const Expr* expression) const
{
    constexpr std::size_t longest = 60;
    std::string text;
    llvm::raw_string_ostream stream(text);
    expression->IgnoreParenImpCasts()->printPretty(stream, nullptr, m_source.context().getPrintingPolicy());
    return fmt::format("`{}{}`", text.substr(0, longest), text.size() > longest ? "…" : "");
}

} // namespace leash::checker
