#pragma once

#include "core/kernel/checker/Cell.h"
#include "core/kernel/model/Geometry.h"

namespace leash::checker {

/// Whether a work-item really gets to where its walk is.
enum class Certainty : std::uint8_t {
    Certain,
    Plausible, // if its data has some value that nothing rules out
    Doubtful,
};

/// The undecided branches that a walk has taken.
struct Path {
    Certainty certainty = Certainty::Certain;
    bool varies = false; // whether they may go differently for different work-items
    std::uint64_t symbol = 0;
};

/// Where a walk is.
struct WalkPosition {
    const Expr* site = nullptr;
    Certainty certainty = Certainty::Certain;
    std::int64_t step = 0;
};

/// What a walk may spend, in steps, each about one node of the tree.
struct Effort {
    std::int64_t perLoop = 0;
    std::int64_t inAll = 0;
};

/// A work-item's place in the range, without the launch's offset.
struct WorkItem {
    Size3 position{};

    std::uint64_t number(const Geometry& geometry) const
    {
        return position[0] + geometry.global[0] * (position[1] + geometry.global[1] * position[2]);
    }

    std::uint64_t group(const Geometry& geometry) const
    {
        const auto& local = geometry.local;
        const auto groups = geometry.groups();
        return position[0] / local[0] + groups[0] * (position[1] / local[1] + groups[1] * (position[2] / local[2]));
    }

    /// Its global id: "5", or "(5, 2)".
    std::string name(const Geometry& geometry) const
    {
        std::vector<std::uint64_t> ids;
        for (unsigned d = 0; d < geometry.dimensions; ++d)
            ids.push_back(position.at(d) + geometry.offset.at(d));
        return ids.size() == 1 ? std::to_string(ids[0]) : fmt::format("({})", fmt::join(ids, ", "));
    }
};

/// One number read from or written to memory that work-items share.
struct Access {
    enum class Kind : std::uint8_t { Read, AtomicRead, Write, AtomicUpdate, LockAttempt };

    const Expr* site = nullptr;
    Cell address;
    Cell value;
    std::uint64_t meeting = 0; // stands for the barriers passed so far
    std::uint64_t fence = 0;   // and for those of them that order this kind of memory
    std::size_t phase = 0;     // their number
    std::int64_t step = 0;
    Scalar type = Scalar::UChar;
    Kind kind = Kind::Read;
    Certainty certainty = Certainty::Certain;
    bool isVolatile = false;
    bool mayRace = true;

    bool writes() const { return kind >= Kind::Write; }
    bool isAtomic() const { return kind != Kind::Read && kind != Kind::Write; }
};

/// A barrier that a work-item has reached, or many turns of a loop that has one.
struct BarrierArrival {
    const Stmt* barrier = nullptr;
    std::uint64_t identity = 0; // of the calls that led here, and of the number of turns
    Path path;
    const Stmt* branch = nullptr; // the last one taken before it that can differ between work-items
};

/// A loop that only another work-item can end.
struct Wait {
    const Stmt* loop = nullptr;
    Access poll;
    bool isEndless = false; // since nothing stores to what it reads
    bool doesWork = false;
    bool endsAtOnce = false; // unless another work-item changes the value first
    bool takesTurns = false; // afterwards, the work-item changes the value itself
};

/// The reads of local memory that give an undefined value, by their step: with that value's marks, or with none if
/// nothing has been stored there.
using UndefinedReads = std::map<std::int64_t, Marks>;

/// What one work-item does.
struct Walk {
    struct Extent {
        std::size_t phase = std::numeric_limits<std::size_t>::max();
        std::int64_t step = std::numeric_limits<std::int64_t>::max();
    };

    WorkItem item;
    Effort effort;
    Extent followed; // up to here, all of its stores are among its accesses
    std::vector<Access> accesses;
    std::vector<BarrierArrival> meetings; // the last has no barrier if the work-item got to its end
    std::vector<Wait> waits;
    const Stmt* returnedAt = nullptr;
    std::uint64_t footprint = 0; // stands for the places in the source at which it used memory or went wrong
    std::int64_t steps = 0;
    double operations = 0; // that it surely makes, those of turns that were left out included
    bool hasEffect = false;
    bool hasOwnWork = false;   // its id has a say in where it reads or writes, or in what it writes
    bool isTurnedAway = false; // its last test was of the size of its id, or that id has overflowed
    bool isRandom = false;     // it was chosen by lot
    bool isUniform = true;     // it ran to its end, and every other work-item takes the same branches

    bool isIdle() const { return isTurnedAway && accesses.empty() && !hasOwnWork; }
};

} // namespace leash::checker
