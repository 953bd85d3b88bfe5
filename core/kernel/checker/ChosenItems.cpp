#include "core/kernel/checker/ChosenItems.h"

namespace leash::checker {
namespace {

constexpr std::size_t mostWitnesses = 6000;
constexpr std::size_t mostEdges = 6; // in one dimension

class Search {
public:
    Search(Walker& walker, const KnownLaunch& launch, std::int64_t steps)
        : m_walker(walker)
        , m_launch(launch)
        , m_geometry(launch.geometry)
        , m_steps(steps)
        , m_left(steps)
    {
        const auto items = static_cast<std::int64_t>(std::min<std::uint64_t>(volumeOf(m_geometry.global), steps));
        m_effort = {std::clamp<std::int64_t>(steps / 16 / items, 400, steps / 64), steps / 16};
    }

    std::vector<Walk> run()
    {
        const auto& global = m_geometry.global;
        const auto& local = m_geometry.local;
        const Size3 last{global[0] - 1, global[1] - 1, global[2] - 1};
        visit({});
        visit(last);
        for (std::size_t d = 0; d < 3; ++d) {
            for (const auto at : {last.at(d), std::uint64_t{1}, local.at(d) - 1, local.at(d)})
                visit(onAxis(d, at));
        }

        std::array<std::set<std::uint64_t>, 3> edges;
        for (std::size_t d = 0; d < 3; ++d)
            edges.at(d) = edgesAlong(d);
        for (const auto z : edges[2]) {
            for (const auto y : edges[1]) {
                for (const auto x : edges[0])
                    visit({x, y, z});
            }
        }

        // From its first and last turns alone, nothing is known of what a loop does to its other variables.
        m_walker.walk({}, {m_steps / 8, m_steps / 4});

        visitBox({}, local, m_left / 2);
        visitBox({global[0] - local[0], global[1] - local[1], global[2] - local[2]}, local, m_left / 2);
        const auto firstRandom = m_walks.size();
        for (std::uint64_t i = 1; i <= 64; ++i)
            visit({mix(i, 0) % global[0], mix(i, 1) % global[1], mix(i, 2) % global[2]});
        for (auto& walk : llvm::drop_begin(m_walks, firstRandom))
            walk.isRandom = true;
        for (std::uint64_t side = 4; side < 2 * mostWitnesses; side += side / 2)
            visitBox({}, {side, side, side}, m_left);
        return std::move(m_walks);
    }

private:
    static Size3 onAxis(std::size_t dimension, std::uint64_t at)
    {
        Size3 position{};
        position.at(dimension) = at;
        return position;
    }

    bool isSpent() const { return m_left <= 0 || m_walks.size() >= mostWitnesses; }

    /// The work-item's footprint, unless it is outside the range or the steps have run out.
    std::optional<std::uint64_t> visit(const Size3& position)
    {
        if (const auto known = m_footprints.find(position); known != m_footprints.end())
            return known->second;
        if (isSpent() || !std::ranges::equal(position, m_geometry.global, std::less{}))
            return std::nullopt;
        const auto& walk = m_walks.emplace_back(m_walker.walk({position}, m_effort));
        m_left -= walk.steps;
        return m_footprints[position] = walk.footprint + walk.isIdle();
    }

    void visitBox(const Size3& start, const Size3& size, std::int64_t steps)
    {
        const auto floor = m_left - steps;
        const auto end = [&](std::size_t d) { return std::min(start.at(d) + size.at(d), m_geometry.global.at(d)); };
        for (auto z = start[2]; z < end(2); ++z) {
            for (auto y = start[1]; y < end(1); ++y) {
                for (auto x = start[0]; x < end(0); ++x) {
                    if (isSpent() || m_left < floor)
                        return;
                    visit({x, y, z});
                }
            }
        }
    }

    std::set<std::uint64_t> landmarksAlong(std::size_t d) const
    {
        const auto global = m_geometry.global.at(d);
        const auto local = m_geometry.local.at(d);
        const auto offset = m_geometry.offset.at(d);
        std::set<std::uint64_t> marks{0, 1, 2, local / 2, local - 1, local, global - local, global - 2, global - 1};
        for (const int bits : {16, 24, 31, 32})
            marks.insert({(std::uint64_t{1} << bits) - offset, (std::uint64_t{1} << bits) + 1 - offset});
        for (const auto& [position, number] : m_launch.scalars) {
            if (number >= 1 && number < 0x1p63)
                marks.insert(
                    {static_cast<std::uint64_t>(number) - 1 - offset, static_cast<std::uint64_t>(number) - offset});
        }
        for (const auto& [position, buffer] : m_launch.buffers) {
            for (const std::uint64_t elementSize : {1, 4, 8})
                marks.insert(buffer.bytes / elementSize);
        }
        marks.erase(marks.lower_bound(global), marks.end());
        return marks;
    }

    /// The ends of an axis, and the neighbours on it whose footprints differ.
    std::set<std::uint64_t> edgesAlong(std::size_t d)
    {
        std::set<std::uint64_t> edges{0, m_geometry.global.at(d) - 1};
        const auto landmarks = landmarksAlong(d);
        const auto footprintAt = [&](std::uint64_t at) { return visit(onAxis(d, at)); };
        for (const auto at : landmarks)
            footprintAt(at);

        // From the far end, where guards are.
        const auto floor = m_left / 2;
        std::size_t found = 0;
        for (auto mark = landmarks.rbegin(); std::next(mark) != landmarks.rend(); ++mark) {
            const auto start = *std::next(mark);
            for (auto high = *mark; footprintAt(start) != footprintAt(high) && found < mostEdges && m_left > floor;
                 ++found) {
                auto low = start;
                while (high - low > 1) {
                    const auto middle = low + (high - low) / 2;
                    (footprintAt(middle) == footprintAt(high) ? high : low) = middle;
                }
                edges.insert({low, high});
                high = low;
            }
        }
        if (m_geometry.global.at(d) > 2)
            edges.insert(1);
        return edges;
    }

    Walker& m_walker;
    const KnownLaunch& m_launch;
    const Geometry& m_geometry;
    std::int64_t m_steps;
    std::int64_t m_left;
    Effort m_effort;
    std::vector<Walk> m_walks;
    std::map<Size3, std::uint64_t> m_footprints;
};

} // namespace

std::vector<Walk> walkWitnesses(Walker& walker, const KnownLaunch& launch, std::int64_t steps)
{
    return Search(walker, launch, steps).run();
}

} // namespace leash::checker
