#include "core/kernel/checker/Comparisons.h"

namespace leash::checker {
namespace {

/// Where many work-items write to one place, a few of them show all that there is to see.
constexpr std::size_t mostWriters = 16;

struct Touch {
    std::uint64_t cell = 0; // stands for eight bytes of one object, and for local memory the group and its last fence
    const Access* access = nullptr;
    const Walk* walk = nullptr;
    std::uint64_t group = 0;
};

bool overlap(const Access& a, const Access& b)
{
    return a.address.bits < b.address.bits + widthOf(b.type) / 8
        && b.address.bits < a.address.bits + widthOf(a.type) / 8;
}

enum class Verdict { Harmless, Suspect, Proven };

/// Of a write and another access to the same bytes that nothing puts in order.
Verdict judge(const Access& write, const Access& other, Space space)
{
    if (write.isAtomic() && other.isAtomic())
        return Verdict::Harmless;
    const bool isCertain = write.certainty == Certainty::Certain && other.certainty == Certainty::Certain;
    // They may be the two sides of a branch that all work-items take the same way.
    if (write.certainty != Certainty::Certain && other.certainty != Certainty::Certain && write.site != other.site)
        return Verdict::Harmless;

    const bool isSame = write.type == other.type && write.value.isSameAs(other.value);
    const bool isFixed = write.value.isKnown && !write.value.has(mark::varies | mark::data);
    bool isProven = isCertain;
    if (write.isAtomic() || other.isAtomic()) {
        if (other.writes())
            return isProven ? Verdict::Proven : Verdict::Suspect;
        // Peeking at a value works where the atomic operation then has the last word.
        const auto name = builtinName(write.site);
        const bool isPeek = name.contains("cmpxchg") || name.contains("_min") || name.contains("_max");
        return isPeek || (write.isAtomic() && other.isVolatile) ? Verdict::Harmless : Verdict::Suspect;
    }
    if (other.writes()) {
        const bool areKnown = write.value.isKnown && other.value.isKnown;
        if (isSame || (!areKnown && !write.value.has(mark::varies) && !other.value.has(mark::varies)))
            return Verdict::Harmless;
        isProven &= areKnown;
    } else {
        if (isSame && isFixed)
            return Verdict::Harmless;
        // Setting a flag that others test is a race that many algorithms are built to bear.
        isProven &= !isSame && !(isFixed && space == Space::Global);
    }
    const bool countsOnLockStep = space == Space::Local && (write.isVolatile || other.isVolatile);
    return isProven && !countsOnLockStep ? Verdict::Proven : Verdict::Suspect;
}

void compare(const Evidence& evidence, const Touch& writer, const Touch& rival, Findings& findings)
{
    const auto& write = *writer.access;
    const auto& other = *rival.access;
    const bool isOneGroup = writer.group == rival.group;
    if (writer.walk == rival.walk || write.address.object != other.address.object || !overlap(write, other)
        || (isOneGroup && write.fence != other.fence))
        return;
    const auto space = evidence.walker.describe(write.address.object).space;
    const auto verdict = judge(write, other, space);
    if (verdict == Verdict::Harmless)
        return;

    const auto& geometry = evidence.geometry;
    const bool lacksOnlyFence = isOneGroup && write.meeting != other.meeting;
    const auto& blamed = write.isAtomic() ? other : write;
    // Two updates of one place are the plainest instance, so they come first.
    const bool updates = write.site == other.site;
    const auto rank =
        (writer.walk->item.number(geometry) + rival.walk->item.number(geometry)) / 2 | std::uint64_t{!updates} << 63;
    findings.add(
        {"race", mix(symbolOf(evidence.kernel), write.address.object), verdict == Verdict::Proven && !lacksOnlyFence,
         blamed.site->getExprLoc(), rank},
        [&] {
            const auto* verb = other.isAtomic() && other.writes() ? "changes" : other.writes() ? "writes" : "reads";
            const auto where = findings.lineOf(write.site) == findings.lineOf(other.site)
                ? std::array<std::string, 2>{}
                : std::array{" at " + findings.lineOf(write.site), " at " + findings.lineOf(other.site)};
            const auto remedy = lacksOnlyFence ? fmt::format("add CLK_{}_MEM_FENCE to the barrier between them",
                                                             space == Space::Local ? "LOCAL" : "GLOBAL")
                : updates                      ? "use an atomic operation, or give each work-item a place of its own"
                : space == Space::Local        ? "put a barrier between the two"
                                               : "write to a second buffer, or split the kernel into two launches";
            return fmt::format("work-item {} writes {}{} while work-item {} {} it{}, in no fixed order; {}",
                               writer.walk->item.name(geometry), elementName(evidence, write), where[0],
                               rival.walk->item.name(geometry), verb, where[1], remedy);
        });
}

} // namespace

void findRaces(const Evidence& evidence, bool trustsBarriers, Findings& findings)
{
    // What is waited for is the subject of another finding.
    std::set<ObjectId> awaited;
    for (const auto& walk : evidence.walks) {
        for (const auto& wait : walk.waits)
            awaited.insert(wait.poll.address.object);
    }
    std::vector<Touch> touches;
    for (const auto& walk : evidence.walks) {
        const auto group = walk.item.group(evidence.geometry);
        for (const auto& access : walk.accesses) {
            const auto& about = evidence.walker.describe(access.address.object);
            const bool isLocal = about.space == Space::Local;
            if (about.mayBeStoredTo && access.mayRace && access.certainty != Certainty::Doubtful
                && !awaited.contains(access.address.object) && (trustsBarriers || !isLocal)) {
                const auto cell = mix(access.address.object, access.address.bits / 8);
                touches.push_back({isLocal ? mix(cell, mix(group, access.fence)) : cell, &access, &walk, group});
            }
        }
    }
    std::ranges::stable_sort(touches, {}, &Touch::cell);

    for (auto first = touches.begin(); first != touches.end();) {
        const auto end =
            std::find_if(first, touches.end(), [&](const Touch& touch) { return touch.cell != first->cell; });
        std::map<std::pair<const Expr*, std::uint64_t>, std::size_t> writers;
        for (auto writer = first; writer != end; ++writer) {
            const auto& write = *writer->access;
            if (!write.writes() || end - first < 2
                || ++writers[{write.site, write.address.bits}] > (write.isAtomic() ? 2 : mostWriters))
                continue;
            for (auto rival = first; rival != end; ++rival) {
                if (trustsBarriers || writer->group != rival->group)
                    compare(evidence, *writer, *rival, findings);
            }
        }
        first = end;
    }
}

} // namespace leash::checker
