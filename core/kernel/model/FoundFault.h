#pragma once

#include "core/base/Error.h"
#include "core/kernel/model/Finding.h"

namespace leash {

/// A finding that keeps a launch from being made at all, forced or not.
class FoundFault : public Error {
public:
    explicit FoundFault(Finding found)
        : Error(ExitStatus::Rejected, "{}", found.text())
        , finding(std::move(found))
    {
    }

    Finding finding;
};

} // namespace leash
