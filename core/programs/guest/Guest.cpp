#include "core/programs/guest/Guest.h"

namespace leash::layer {

Guest::Guest(LayerSettings layerSettings)
    : m_layerSettings(std::move(layerSettings))
{
}

void Guest::note(const std::string& text)
{
    constexpr std::size_t mostNotes = 20;
    const std::scoped_lock lock(m_mutex);
    if (m_notes.size() < mostNotes && m_notes.insert(text).second)
        report({.notes = {text}});
}

bool Guest::declare(const KernelReport& kernel)
{
    const std::scoped_lock lock(m_mutex);
    auto& declared = m_declared[kernel.name];
    if (std::ranges::any_of(declared, [&](const KernelReport& known) {
            return known.protection == kernel.protection && known.way == kernel.way && known.exact == kernel.exact
                && known.reason.has_value() == kernel.reason.has_value() && known.api == kernel.api;
        }))
        return false;
    declared.push_back(kernel);
    report({.kernels = {kernel}});
    return true;
}

std::string Guest::describeFault() const
{
    try {
        throw;
    } catch (const std::exception& error) {
        return error.what();
    }
}

void Guest::noteFault() noexcept
{
    note("work may have gone past the leash, which had a fault of its own: " + describeFault());
}

} // namespace leash::layer
