#include "core/kernel/checker/Comparisons.h"

namespace leash::checker {
namespace {

/// Compares two work-items of one group.
bool diverge(const Evidence& evidence, const Walk& a, const Walk& b, Findings& findings)
{
    const auto [first, second] =
        std::ranges::mismatch(a.meetings, b.meetings, [](const BarrierArrival& x, const BarrierArrival& y) {
            return x.identity == y.identity
                && (!x.barrier || x.path.symbol == y.path.symbol || !(x.path.varies || y.path.varies));
        });
    if (first == a.meetings.end() || second == b.meetings.end())
        return false;
    const bool isProven = first->path.certainty == Certainty::Certain && second->path.certainty == Certainty::Certain;
    if (!isProven && !first->path.varies && !second->path.varies && first->path.symbol != second->path.symbol)
        return false;

    // Of two different barriers, the earlier is the one that the other work-item has passed by.
    const bool isFirstAhead =
        !first->barrier || (second->barrier && second->barrier->getBeginLoc() < first->barrier->getBeginLoc());
    const auto& [waiter, meeting] = isFirstAhead ? std::tie(b, *second) : std::tie(a, *first);
    const auto& [other, elsewhere] = isFirstAhead ? std::tie(a, *first) : std::tie(b, *second);
    const auto& geometry = evidence.geometry;
    findings.add({"divergent-barrier", symbolOf(evidence.kernel), isProven, meeting.barrier->getBeginLoc(),
                  std::max(a.item.number(geometry), b.item.number(geometry))},
                 [&] {
                     const auto* branch = elsewhere.branch ? elsewhere.branch : meeting.branch;
                     const auto cause = !elsewhere.barrier && other.returnedAt
                         ? fmt::format("returns at {}", findings.lineOf(other.returnedAt))
                         : fmt::format(
                               "{}{}",
                               !isProven                                  ? "may not"
                                   : elsewhere.barrier == meeting.barrier ? "does so a different number of times"
                                                                          : "does not",
                               branch ? fmt::format(", because of the condition at {}", findings.lineOf(branch)) : "");
                     return fmt::format("work-item {} waits at this barrier, and work-item {} of the same group {}; "
                                        "let the whole group reach it, and put only the work under the condition",
                                        waiter.item.name(geometry), other.item.name(geometry), cause);
                 });
    return true;
}

} // namespace

std::string elementName(const Evidence& evidence, const Access& access)
{
    return evidence.walker.describe(access.address.object).nameAt(access.address);
}

bool findDivergentBarriers(const Evidence& evidence, Findings& findings)
{
    std::map<std::uint64_t, const Walk*> leaders;
    bool found = false;
    for (const auto& walk : evidence.walks) {
        const auto [leader, isNew] = leaders.try_emplace(walk.item.group(evidence.geometry), &walk);
        found |= !isNew && diverge(evidence, *leader->second, walk, findings);
    }
    return found;
}

void findSpinWaits(const Evidence& evidence, Findings& findings)
{
    const auto& geometry = evidence.geometry;
    std::map<std::tuple<std::uint64_t, ObjectId, std::uint64_t>, const Walk*> contenders;
    std::map<std::pair<ObjectId, std::uint64_t>, const Walk*> firstInLine;
    for (const auto& walk : evidence.walks) {
        for (const auto& wait : walk.waits) {
            const auto& poll = wait.poll;
            const auto* ahead = wait.takesTurns
                ? firstInLine.try_emplace({poll.address.object, poll.address.bits}, &walk).first->second
                : &walk;
            const auto report = [&](bool isError, llvm::function_ref<std::string()> describe) {
                // The first in line, and one that finds the way open, may well get through, so others are named first.
                const bool mayPass = ahead == &walk && (wait.takesTurns || wait.endsAtOnce);
                findings.add({"spin-wait", symbolOf(wait.loop), isError, wait.loop->getBeginLoc(),
                              walk.item.number(geometry) | std::uint64_t{mayPass} << 63},
                             describe);
            };
            if (poll.kind == Access::Kind::LockAttempt) {
                const auto* rival =
                    contenders.try_emplace({walk.item.group(geometry), poll.address.object, poll.address.bits}, &walk)
                        .first->second;
                if (rival != &walk) {
                    report(false, [&] {
                        return fmt::format(
                            "work-items {} and {} of one group spin on the lock {}; where they run in lock "
                            "step, the holder never gets to release it. Use an atomic operation on the data itself",
                            rival->item.name(geometry), walk.item.name(geometry), elementName(evidence, poll));
                    });
                }
            } else if (!evidence.walker.describe(poll.address.object).mayBeStoredTo) {
                report(wait.isEndless && !wait.doesWork, [&] {
                    return fmt::format("work-item {} loops until {}{} changes, and nothing in the kernel stores to it; "
                                       "bound the loop, or set the value before the launch",
                                       walk.item.name(geometry), elementName(evidence, poll),
                                       poll.value.isKnown ? fmt::format(", which is {},", toText(poll.value, poll.type))
                                                          : "");
                });
            } else if (ahead != &walk) {
                report(false, [&] {
                    return fmt::format(
                        "work-items {} and {} take turns by {}, so the later one spins while the earlier "
                        "has to go on, {}; use an atomic operation on the data itself, or two launches",
                        ahead->item.name(geometry), walk.item.name(geometry), elementName(evidence, poll),
                        ahead->item.group(geometry) == walk.item.group(geometry)
                            ? "which it cannot where they run in lock step"
                            : "which OpenCL does not promise");
                });
            } else if (volumeOf(geometry.global) > 1 || !(wait.takesTurns || wait.endsAtOnce)) {
                report(false, [&] {
                    return fmt::format("work-item {} waits for another to change {}, and OpenCL does not promise that "
                                       "the other runs meanwhile; use a barrier within a group, or two launches",
                                       walk.item.name(geometry), elementName(evidence, poll));
                });
            }
        }
    }
}

} // namespace leash::checker
