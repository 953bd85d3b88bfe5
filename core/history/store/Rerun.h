#pragma once

#include "core/history/store/Recording.h"

namespace leash::history {

/// A past job, ready to be run or opened as it was.
struct Rerun {
    JobRequest request;
    std::vector<std::string> notes; // for people: where it is not quite the job that it was

    /// If a source has changed since, all are written to a folder in the cache, and the request is for that copy.
    /// Data files are not kept, so the copy has links to them. The user's files are left alone.
    static Rerun of(const Recording& recording);

    /// Sends what the job saves to a new folder beside what it saved before.
    void keepSavedFilesApart(JobId original);
};

} // namespace leash::history
