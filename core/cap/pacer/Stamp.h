#pragma once

#include "core/cap/ledger/DispatchTimer.h"

namespace leash {

/// A command whose times its driver keeps: a launch that is timed, or a mark between two launches. Each API has its
/// own kind.
class Stamp {
public:
    enum class State {
        Pending,
        Ended,
        Void, // it failed, or says nothing about the commands before it
    };

    virtual ~Stamp() = default;

    virtual State state() const = 0;

    /// Once it has ended. Nothing if the driver will not say.
    virtual std::optional<DispatchTimer::Profile> profile() const = 0;

    /// Tells the API what its launch took.
    virtual void learn(Duration /*took*/) {}
};

} // namespace leash
