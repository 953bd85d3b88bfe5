#pragma once

#include "core/jobs/check/CheckOrder.h"
#include "core/jobs/queue/JobRequest.h"

namespace leash::ui {

/// One line of the launch form.
struct Field {
    std::string key; // an entry of [args], or one of JobDraft's keys
    std::string type;
    std::string text;      // before any edit
    bool isInFile = false; // if not, even the unedited text has to be passed on
    ParameterKind kind = ParameterKind::Value;

    bool operator==(const Field&) const = default;
};

/// A job file or bare kernel, with what the kernel tool says of it and what the user has typed over it.
struct JobDraft {
    /// No entry of [args] can be set under these names.
    static constexpr auto kernelKey = "--kernel";
    static constexpr auto globalKey = "--global";
    static constexpr auto localKey = "--local";
    static constexpr auto offsetKey = "--offset";

    using Edits = std::map<std::string, std::string>;

    /// Takes a while, since it asks the kernel tool. Whatever goes wrong ends up in `errors`.
    static JobDraft read(const fs::path& path, UnsavedFiles unsaved);

    /// Whether a file that was last written at this time may have changed since it was read.
    bool mayPredate(fs::file_time_type written) const;

    /// A message with the line that it starts with, if that is in one of the files.
    Remark locate(const std::string& message) const;

    /// Those to choose from: none in a pipeline.
    std::vector<std::string> kernels() const;
    std::optional<std::string> kernel(const Edits& edits) const;

    /// The launch's sizes, then the file's entries, then the kernel's other arguments.
    std::vector<Field> fields(const Edits& edits) const;
    Overrides overrides(const Edits& edits) const;
    static Edits editsOf(const JobRequest& request);

    std::optional<JobFile> job;
    std::vector<Signature> signatures;
    std::vector<Remark> errors;
    std::vector<fs::path> files; // the source, the headers near it, and the job file
    UnsavedFiles unsaved;        // what was read in place of them
    fs::file_time_type begun = fs::file_time_type::clock::now();
};

} // namespace leash::ui
