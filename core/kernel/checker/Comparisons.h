#pragma once

#include "core/kernel/checker/Walker.h"

/// The faults that show only when the walks of several work-items are laid side by side.
namespace leash::checker {

struct Evidence {
    const FunctionDecl* kernel = nullptr;
    const Geometry& geometry;
    const Walker& walker;
    std::vector<Walk> walks;
    bool localIsOurs = false;
};

/// Returns whether there are any. Then barriers no longer say which accesses are in order.
bool findDivergentBarriers(const Evidence& evidence, Findings& findings);

void findRaces(const Evidence& evidence, bool trustsBarriers, Findings& findings);
void findSpinWaits(const Evidence& evidence, Findings& findings);

/// "bins[7]", or "total" for a single value.
std::string elementName(const Evidence& evidence, const Access& access);

} // namespace leash::checker
