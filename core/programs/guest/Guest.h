#pragma once

#include "core/programs/link/Journal.h"
#include "core/programs/link/LayerSettings.h"

#include <mutex>

namespace leash::layer {

/// A layer in one of a program's processes: what `run` has told it, and what it tells the supervisor.
class Guest {
public:
    explicit Guest(LayerSettings layerSettings);
    Guest(const Guest&) = delete;
    Guest& operator=(const Guest&) = delete;
    virtual ~Guest() = default;

    const LayerSettings& layerSettings() const { return m_layerSettings; }

    void report(const JournalEntry& entry) const { Journal::append(m_layerSettings.journal, entry); }

    /// Adds a line to the closing summary, once.
    void note(const std::string& text);

    /// Says how a kernel is protected, at once in case the program dies. Returns whether that is news.
    bool declare(const KernelReport& kernel);

    /// Does work of our own, in which a fault must not reach the program. Returns whether there was none.
    template <class Work>
    bool attempt(const Work& work) noexcept
    {
        try {
            work();
            return true;
        } catch (...) {
            noteFault();
            return false;
        }
    }

    /// What the exception that is being handled says.
    virtual std::string describeFault() const;

private:
    void noteFault() noexcept;

    LayerSettings m_layerSettings;
    std::mutex m_mutex;
    std::set<std::string> m_notes;
    std::map<std::string, std::vector<KernelReport>> m_declared;
};

} // namespace leash::layer
