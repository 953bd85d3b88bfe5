#pragma once

#include "ui/launch/JobDraft.h"

class QSettings;

namespace leash::ui {

/// What was typed into the form for the kernels that were used lately.
class RememberedValues {
public:
    /// `kernel` tells those of one file apart.
    void keep(const fs::path& file, const std::string& kernel, JobDraft::Edits edits);

    /// Without a kernel, those of the one that was used last.
    std::optional<JobDraft::Edits> find(const fs::path& file, const std::optional<std::string>& kernel = {}) const;

    void rename(const fs::path& from, const fs::path& to);
    void forget(const fs::path& file);

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

private:
    struct Kept {
        fs::path file;
        std::string kernel;
        JobDraft::Edits edits;
    };

    std::vector<Kept> m_newestFirst;
};

} // namespace leash::ui
