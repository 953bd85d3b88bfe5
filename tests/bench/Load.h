#pragma once

#include "tests/bench/Bench.h"

namespace leash::bench {

/// gpuleash-load, running natively or under `run`. How fast it goes is taken from what it prints itself.
class Load {
public:
    /// The size of launches that fill the device and take this long.
    static Words launchesOf(Duration each);
    static Words tinyLaunches() { return {"items=256", "rounds=1"}; }

    /// One that has the device open and does nothing with it.
    static Load idle() { return Load({}, tinyLaunches() + Words{"burst=2", "pause=1000000"}, 1); }

    /// Launches a second, natively.
    static double nativeRate(const Words& pattern);

    /// `leash` is the words before the program, such as "run --cap 10 --". Returns once it has printed so many new
    /// counts of launches: the first few may be taken in while a twin is still being built.
    Load(const Words& leash, const Words& pattern, int advances = 4);

    /// Launches a second.
    double rateDuring(const std::function<void()>& meanwhile) const;

private:
    struct Progress {
        double seconds = 0;
        double launches = 0;
    };

    Progress progress() const;

    FileDescriptor m_output = memoryFile();
    Process m_process;
};

} // namespace leash::bench
