#pragma once

#include "core/base/Json.h"
#include "core/base/Process.h"
#include "core/cap/board/Seat.h"

namespace leash {

/// A wrapped program, as what runs inside it needs to know it.
struct OuterJob {
    JobId id{};
    Cap cap; // that it began with, which holds for whatever outlives it
};

void to_json(Json& json, const OuterJob& job);
void from_json(const Json& json, OuterJob& job);

/// The wrapped programs that a process runs inside. It is handed down through the environment.
struct JobNesting {
    fs::path boardFolder;       // a program may point the XDG variables elsewhere
    std::vector<OuterJob> jobs; // the outermost first

    /// Without jobs if the process is not under `run`.
    static JobNesting ofThisProcess();
    void addTo(Environment& environment) const;
};

} // namespace leash
