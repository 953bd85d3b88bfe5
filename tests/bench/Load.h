#pragma once

#include "tests/bench/Bench.h"

namespace leash::bench {

/// gpuleash-load, running natively or under `run`. How fast it goes is taken from what it prints itself.
class Load {
public:
    /// The size of launches that fill the device and take this long.
    static Words launchesOf(Duration each);
    static Words tinyLaunches() { return {"items=256", "rounds=1"}; }

    /// Launches a second, natively.
    static double nativeRate(const Words& pattern);

    /// `leash` is the words before the program, such as "run --cap 10 --". Returns once the launches are under way.
    Load(const Words& leash, const Words& pattern);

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
