#pragma once

#include "core/job/JobFile.h"
#include "core/kernel/Signature.h"

namespace leash::ui {

/// One line of the launch form.
struct Field {
    std::string key; // an entry of [args], or one of JobDraft's keys
    std::string type;
    std::string text;      // before any edit
    bool isInFile = false; // if not, even the unedited text has to be passed on
};

/// A job file or bare kernel, with what the kernel tool says of it and what the user has typed over it.
struct JobDraft {
    /// No entry of [args] can be set under these names.
    static constexpr auto kernelKey = "--kernel";
    static constexpr auto globalKey = "--global";
    static constexpr auto localKey = "--local";

    using Edits = std::map<std::string, std::string>;

    /// Takes a while, since it asks the kernel tool. Whatever goes wrong ends up in `errors`.
    static JobDraft read(const fs::path& path);

    /// Those to choose from: none in a pipeline.
    std::vector<std::string> kernels() const;
    std::optional<std::string> kernel(const Edits& edits) const;

    /// The launch's sizes, then the file's entries, then the kernel's other arguments.
    std::vector<Field> fields(const Edits& edits) const;
    Overrides overrides(const Edits& edits) const;

    std::optional<JobFile> job;
    std::vector<Signature> signatures;
    std::vector<std::string> errors;
};

} // namespace leash::ui
