#pragma once

#include "core/base/Json.h"
#include "core/jobs/file/JobFile.h"
#include "core/kernel/model/Analysis.h"
#include "core/kernel/model/Finding.h"

/// What `gpuleash check` asks of gpuleash-checker, which has the driver, and what that answers.
namespace leash {

/// Text in an editor, by the path of the source or header that it stands in for.
using UnsavedFiles = std::map<std::string, std::string>;

inline void putInPlace(const UnsavedFiles& files, ToolRequest& request)
{
    for (const auto& [path, text] : files) {
        if (path == request.path)
            request.source = text;
        else
            request.headers[path] = text;
    }
}

struct CheckOrder {
    fs::path file;
    Overrides overrides;
    std::optional<std::string> device;
    fs::path outFolder;
    bool isDeep = false;
    UnsavedFiles unsaved;

    /// For all that Oclgrind is given to do.
    static constexpr Duration deepLimit = 10s;
};

struct CheckResult {
    std::vector<Finding> findings;
    std::vector<std::string> notCovered;
    std::optional<std::string> shortfall;  // if a check that was asked for could not be made at all: which
    ExitStatus failure = ExitStatus::Done; // if the job could not be checked, with this message
    std::string message;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckOrder, file, overrides.kernel, overrides.global, overrides.local,
                                   overrides.offset, overrides.settings, overrides.defines, device, outFolder, isDeep,
                                   unsaved)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckResult, findings, notCovered, shortfall, failure, message)

} // namespace leash
