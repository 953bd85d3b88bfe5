#pragma once

#include "core/base/DeviceInfo.h"
#include "ui/launch/FieldFault.h"
#include "ui/launch/JobDraft.h"

namespace leash::ui {

/// What the form's fields come to, and what is wrong with them.
struct Review {
    /// Takes a while, since it reads the job's files, and its data too unless that is large.
    static Review of(const JobDraft& draft, JobRequest request, const std::optional<DeviceInfo>& device);

    /// "= 1,048,576" for a formula, by a field's key and a buffer's part, which is empty for the field as a whole.
    std::map<std::pair<std::string, std::string>, std::string> values;
    std::vector<FieldFault> faults; // at most one for each field

    const FieldFault* faultOf(const std::string& key) const;
    std::string valueOf(const std::string& key, const std::string& part = {}) const;
};

} // namespace leash::ui
