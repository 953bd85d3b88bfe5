#include "core/kernel/checker/UnsetLocals.h"

namespace leash::checker {
namespace {

/// Whether an access leaves a value that does not depend on the one before.
bool overwrites(const Access& access)
{
    if (!access.writes() || !access.isAtomic())
        return access.writes();
    const auto name = builtinName(access.site);
    return !name.contains("cmp") && !name.contains("compare")
        && (name.contains("xchg") || name.contains("exchange") || name.contains("_store") || name.contains("_init")
            || name.contains("_clear"));
}

/// Replays a group's accesses to its local memory, from one barrier to the next.
class GroupMemory {
public:
    GroupMemory(const Walker& walker, const std::vector<Walk>& group)
        : reads(group.size())
        , m_walker(walker)
        , m_group(group)
    {
        for (const auto& walk : group)
            m_rest.emplace_back(walk.accesses);
        const auto lastPhase =
            std::ranges::min(group, {}, [](const Walk& walk) { return walk.followed.phase; }).followed.phase;
        const auto isDone = [](ArrayRef<Access> rest) { return rest.empty(); };
        for (std::size_t phase = 0; phase <= lastPhase && !llvm::all_of(m_rest, isDone); ++phase)
            replay(phase);
        isFollowedToEnd = lastPhase == Walk::Extent().phase && m_lost.empty();
    }

    /// The last stores of undefined values that have not been overwritten.
    std::vector<const Access*> undefinedStores() const
    {
        std::vector<const Access*> stores;
        for (const auto& [byte, store] : m_settled) {
            if (store.marks != 0)
                stores.push_back(store.access);
        }
        return stores;
    }

    std::vector<UndefinedReads> reads; // for each walk
    bool isFollowedToEnd = false;

private:
    struct Store {
        const Access* access = nullptr;
        const Walk* writer = nullptr; // null for several
        std::int64_t firstStep = 0;
        Marks marks = 0; // if the value is itself undefined
    };
    using Bytes = llvm::DenseMap<std::pair<ObjectId, std::uint64_t>, Store>;

    bool isLocal(const Access& access) const { return m_walker.describe(access.address.object).space == Space::Local; }

    void replay(std::size_t phase)
    {
        std::vector<ArrayRef<Access>> accesses;
        for (auto& rest : m_rest) {
            accesses.push_back(rest.take_while([&](const Access& access) { return access.phase == phase; }));
            rest = rest.drop_front(accesses.back().size());
        }
        m_fresh.clear();
        for (std::size_t i = 0; i < accesses.size(); ++i) {
            for (const auto& access : accesses[i]) {
                if (isLocal(access) && overwrites(access))
                    store(m_group[i], access);
            }
        }
        for (std::size_t i = 0; i < accesses.size(); ++i) {
            for (const auto& access : accesses[i]) {
                const bool isRead = isLocal(access) && !overwrites(access) && access.step <= m_group[i].followed.step;
                if (const auto marks = isRead ? undefinedAt(m_group[i], access) : std::nullopt)
                    reads[i][access.step] = *marks;
            }
        }
        for (const auto& [byte, store] : m_fresh)
            m_settled[byte] = store;
    }

    void store(const Walk& walk, const Access& access)
    {
        const auto& address = access.address;
        (address.isKnown ? m_stored : m_lost).insert(address.object);
        for (unsigned i = 0; address.isKnown && i < widthOf(access.type) / 8; ++i) {
            auto& kept = m_fresh.try_emplace({address.object, address.bits + i}, Store{&access, &walk, access.step})
                             .first->second;
            // A walk that has lost track no longer knows which of its values are undefined.
            if (kept.marks != 0 && access.step > walk.followed.step)
                continue;
            kept.access = &access;
            kept.writer = kept.writer == &walk ? &walk : nullptr;
            kept.marks =
                kept.writer && access.certainty == Certainty::Certain ? access.value.marks & mark::undefined : 0;
        }
    }

    /// As in UndefinedReads; nothing if any of the value may be defined.
    std::optional<Marks> undefinedAt(const Walk& walk, const Access& access) const
    {
        const auto& address = access.address;
        if (m_lost.contains(address.object) || (!address.isKnown && m_stored.contains(address.object)))
            return std::nullopt;
        Marks marks = 0;
        for (unsigned i = 0; address.isKnown && i < widthOf(access.type) / 8; ++i) {
            const auto fresh = m_fresh.find({address.object, address.bits + i});
            if (fresh != m_fresh.end() && (fresh->second.writer != &walk || fresh->second.firstStep < access.step))
                return std::nullopt;
            const auto settled = m_settled.find({address.object, address.bits + i});
            if (settled != m_settled.end() && settled->second.marks == 0)
                return std::nullopt;
            marks |= settled == m_settled.end() ? 0 : settled->second.marks;
        }
        return marks;
    }

    const Walker& m_walker;
    const std::vector<Walk>& m_group;
    std::vector<ArrayRef<Access>> m_rest;
    Bytes m_settled;             // before the last barrier
    Bytes m_fresh;               // since then
    std::set<ObjectId> m_stored; // anywhere
    std::set<ObjectId> m_lost;   // stored to at places that are not known
};

/// Each round follows the undefined values past one more barrier.
void followThrough(Walker& walker, std::vector<Walk> group, std::int64_t& steps)
{
    std::vector<UndefinedReads> followed(group.size());
    for (;;) {
        const GroupMemory memory(walker, group);
        if (memory.reads == followed || steps <= 0) {
            if (memory.isFollowedToEnd && memory.reads == followed)
                return;
            for (const auto* store : memory.undefinedStores())
                walker.undefined().use({store->site}, store->value.marks, UndefinedValues::Use::Shared);
            return;
        }
        for (std::size_t i = 0; i < group.size(); ++i) {
            steps -= std::ssize(group[i].accesses);
            if (steps <= 0 || memory.reads[i] == followed[i])
                continue;
            followed[i] = memory.reads[i];
            group[i] = walker.walk(group[i].item, group[i].effort, followed[i]);
            steps -= group[i].steps;
        }
    }
}

} // namespace

void findUnsetLocals(Walker& walker, const Geometry& geometry, const std::vector<Walk>& walks, std::int64_t steps)
{
    const auto isLocal = [&](const Access& access) {
        return walker.describe(access.address.object).space == Space::Local;
    };
    std::map<std::uint64_t, std::vector<const Walk*>> groups;
    for (const auto& walk : walks)
        groups[walk.item.group(geometry)].push_back(&walk);
    for (const auto& [number, members] : groups) {
        const auto usesLocal = [&](const Walk* walk) { return llvm::any_of(walk->accesses, isLocal); };
        if (steps <= 0 || members.size() != geometry.groupSize() || llvm::none_of(members, usesLocal))
            continue;
        std::vector<Walk> group;
        for (const auto* member : members)
            group.push_back(*member);
        std::ranges::sort(group, {}, [&](const Walk& walk) { return walk.item.number(geometry); });
        followThrough(walker, std::move(group), steps);
    }
}

} // namespace leash::checker
