#pragma once

#include "core/cutting/sizing/CutOptions.h"
#include "core/programs/vulkan/Recording.h"

namespace leash::layer::vulkan {

class LongDispatch;

/// What of a submit goes to the device at once: whole command buffers, some steps of one, or some groups of one step.
struct Piece {
    struct Load {
        std::shared_ptr<Kernel> kernel;
        std::shared_ptr<Kernel::Price> price;
        std::uint64_t groups = 0;
        std::optional<Duration> estimate;
        const std::string* whyWhole = nullptr; // until the piece has been sent
    };

    struct Groups {
        std::shared_ptr<LongDispatch> dispatch;
        std::uint64_t first = 0;
        std::uint64_t planned = 0; // the last part may have fewer
        std::uint64_t ofAll = 0;
    };

    std::size_t firstBuffer = 0;
    std::size_t wholeBuffers = 0; // if there are none, it is a part of the first
    std::size_t lastStep = 0;     // of such a part
    bool endsBuffer = true;
    std::optional<Groups> groups;
    std::vector<Load> loads;

    /// Of the loads that have an estimate.
    Duration expected() const;
    bool isKnown() const;

    /// Whether each of its loads has been measured before, and not only guessed at.
    bool isFamiliar() const;

    /// For the report.
    void countTime(Duration took) const;

    /// Shares the time out between the loads, and revises their prices. A piece that was too long makes all of them
    /// dearer, so next time they go in smaller pieces, which show whose doing it was.
    void learn(Duration took) const;
};

/// Divides one submit into pieces that last about a slice, by what its dispatches have taken before.
class SubmitCutter {
public:
    using Recordings = std::vector<std::shared_ptr<const Recording>>;

    /// `whyWhole` is for all of the submit.
    SubmitCutter(const Recordings& buffers, const std::optional<std::string>& whyWhole, const DeviceInfo& device,
                 const CutOptions& options);

    bool isDone() const { return m_next.buffer == m_buffers.size(); }
    bool isAmidGroups() const { return m_groups.has_value(); }
    Piece next(Duration slice);

private:
    struct Place {
        std::size_t buffer = 0;
        std::size_t step = 0;
    };

    /// What cannot be divided, save by groups: a step, or a buffer that has to stay whole. Returns the place after it.
    Place addUnit(Place place, std::vector<Piece::Load>& loads, Duration slice) const;
    bool needsGroups(const Piece::Load& load, Duration slice) const;
    Piece nextGroups(Piece::Load load, Duration slice);

    const Recordings& m_buffers;
    const std::optional<std::string>& m_whyWhole;
    const DeviceInfo& m_device;
    const CutOptions& m_options;
    Place m_next;
    std::optional<Piece::Groups> m_groups; // while a step is being sent in parts
};

} // namespace leash::layer::vulkan
