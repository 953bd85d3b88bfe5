#pragma once

#include "core/cap/ledger/BusyTime.h"

#include <random>
#include <string>
#include <vector>

namespace leash::bench {

/// What a neighbour draws. Each frame is full-screen passes at 1080p.
struct Scene {
    std::string name;
    double hertz = 60;
    Duration frame = 4ms;
    double scatter = 0; // of the frames' costs, either way
    int passes = 4;
    bool waitsForEachPass = false; // which lets other programs in between them

    static Scene game() { return {"60 Hz"}; }
    static Scene idleDesktop() { return {"an idle desktop", 60, 200us, 0, 1}; }
    static std::vector<Scene> games();
};

/// Stands for a game or a compositor. It draws with OpenGL ES on the first device that EGL lists, without a window, and
/// belongs to the thread that made it.
class Neighbour {
public:
    Neighbour();
    Neighbour(const Neighbour&) = delete;
    Neighbour& operator=(const Neighbour&) = delete;
    ~Neighbour();

    /// Returns how long each frame took, from its first call until it was finished.
    std::vector<Duration> draw(const Scene& scene, Duration duration);

    /// The same, while an idle OpenCL program has the device open. Without one, NVIDIA's cards draw at a lower clock
    /// than they do beside a job, which would flatter every ratio.
    std::vector<Duration> drawAlone(const Scene& scene, Duration duration);

private:
    Duration drawFrame(const Scene& scene, Duration cost) const;

    void* m_display = nullptr;
    double m_roundsPerMillisecond = 10;
    Instant m_frameDue;
    std::mt19937 m_random;
};

} // namespace leash::bench
