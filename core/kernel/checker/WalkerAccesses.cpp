#include "core/kernel/checker/Walker.h"

namespace leash::checker {
namespace {

Cell offsetBy(Cell address, std::uint64_t bytes)
{
    address.bits += bytes;
    return address;
}

} // namespace

Value Walker::load(const Place& place)
{
    Value value;
    for (const auto& [type, offset] : place.lanes.empty() ? ArrayRef(m_shapes.of(place.site).parts) : place.lanes)
        value.push_back(read(offsetBy(place.address, offset), type, place.site));
    return value;
}

void Walker::store(const Place& place, const Value& value, bool adds)
{
    const auto& shape = m_shapes.of(place.site);
    const auto parts = place.lanes.empty() ? ArrayRef(shape.parts) : place.lanes;
    for (std::size_t i = 0; i < parts.size(); ++i)
        write(offsetBy(place.address, parts[i].offset), parts[i].scalar, value[i], place.site);
    auto& object = m_objects[place.address.object];
    if (object.about.space == Space::Global)
        m_undefined.useAsResult(now(place.site), shape.isComplete ? ArrayRef(value) : ArrayRef<Cell>());
    if (!shape.isComplete)
        object.forget(place.address.bits, 0);
    if (!adds)
        object.assignedAt = m_walk.steps;
}

Cell Walker::read(const Cell& address, Scalar type, const Expr* site, Access::Kind kind)
{
    step();
    const auto& object = m_objects[address.object];
    const unsigned inherited = address.marks & mark::varies;
    const bool isReadable = isInBounds(address, type, site, false);
    auto cell = isReadable ? object.read(address.bits, type)
                           : Cell::unknown(mix(mix(address.bits, address.object), m_meeting), mark::opaque);
    const Marks undefined = !cell.isKnown && (isReadable || !address.isKnown) ? undefinedAt(address, type, site) : 0;
    cell.marks |= inherited | undefined;
    if (!object.isShared())
        return cell;

    const bool isVolatile = site->getType().isVolatileQualified();
    if ((isVolatile || kind != Access::Kind::Read) && object.about.mayBeStoredTo && !m_isTrying)
        cell = Cell::unknown(mix(address.bits, m_meeting), inherited | undefined | mark::opaque | mark::polled);
    m_walk.hasOwnWork |= inherited != 0 && !followsFromOverflow(address);
    // What a work-item reads back from its own store cannot race unless that store does.
    record({.site = site,
            .address = address,
            .value = cell,
            .type = type,
            .kind = kind,
            .isVolatile = isVolatile,
            .mayRace = isReadable && !object.holdsOwnStoreAt(address.bits)});
    return cell;
}

void Walker::write(const Cell& address, Scalar type, const Cell& cell, const Expr* site, Access::Kind kind)
{
    step();
    auto& object = m_objects[address.object];
    const bool isWritable = isInBounds(address, type, site, true);
    if (kind != Access::Kind::Write && (isWritable || !address.isKnown))
        m_undefined.use(now(site), undefinedAt(address, type, site), UndefinedValues::Use::Update);
    if (isWritable) {
        auto stored = cell;
        if (cell.has(mark::undefined) && !m_doubts.empty() && !object.isUnsetAt(address.bits, type)
            && !object.read(address.bits, type).has(mark::undefined))
            stored.marks |= mark::provisional;
        object.write(address.bits, type, stored);
    } else if (address.object == 0) {
        forgetPointedTo(address.bits);
        forgetShared(address.bits);
        m_walk.hasEffect = m_walk.hasOwnWork = true;
    } else if (!address.isKnown) {
        object.forget(mix(address.bits, cell.bits), address.marks | cell.marks);
    }
    if (!m_doubts.empty()
        && (m_journal.empty() || m_journal.back() != address.object || m_doubts.back().journalSize == m_journal.size()))
        m_journal.push_back(address.object);
    if (!object.isShared())
        return;

    m_walk.hasEffect |= object.about.space == Space::Global;
    const bool isOwn = address.has(mark::varies) || (kind == Access::Kind::Write && cell.has(mark::varies));
    m_walk.hasOwnWork |= isOwn && !followsFromOverflow(address);
    m_numbers.stored(now(site), cell);
    record({.site = site,
            .address = address,
            .value = cell,
            .type = type,
            .kind = kind,
            .isVolatile = site->getType().isVolatileQualified(),
            .mayRace = isWritable});
}

bool Walker::isInBounds(const Cell& address, Scalar type, const Expr* site, bool writes)
{
    if (address.has(mark::undefined))
        m_undefined.use(now(site), address.marks, UndefinedValues::Use::Address);
    if (!address.isKnown || address.object == 0)
        return false;
    const auto& about = m_objects[address.object].about;
    const auto offset = static_cast<std::int64_t>(address.bits);
    if (!about.size)
        return std::abs(offset >> 1) < std::int64_t{1} << 60;
    if (offset >= 0 && offset <= *about.size - widthOf(type) / 8)
        return true;

    const auto certainty = now(site).certainty;
    if (certainty == Certainty::Doubtful)
        return false;
    m_footprint.insert(m_kernel->getBody());
    const auto& geometry = m_launch.geometry;
    const auto describe = [&] {
        const bool isWhole = *about.size % about.elementSize == 0;
        const auto stride = isWhole ? about.elementSize : 1;
        const auto index = offset < 0 ? (offset + 1) / stride - 1 : std::max(offset, *about.size) / stride;
        const bool isCertain = certainty == Certainty::Certain;
        const auto remedy = offset < 0 ? "test the index before it is used"
            : about.contents && !about.contents->caveat.empty()
            ? about.contents->caveat
            : fmt::format("test the index before it is used, or make '{}' larger", about.name);
        return fmt::format("work-item {} {}{}{} {} {} of '{}', which has {}; {}", m_walk.item.name(geometry),
                           isCertain ? "" : "may ", writes ? "write" : "read", isCertain ? "s" : "",
                           isWhole ? "element" : "byte", index, about.name, *about.size / stride, remedy);
    };
    m_findings.add({"out-of-bounds", mix(symbolOf(m_kernel) + address.object, offset < 0),
                    certainty == Certainty::Certain, site->getExprLoc(), m_walk.item.number(geometry)},
                   describe);
    return false;
}

void Walker::checkAlignment(const Cell& address, QualType type, const Expr* site)
{
    const auto needed = m_shapes.of(type).alignment;
    const auto& about = describe(address.object);
    const bool isOff = address.bits % needed != 0;
    if (!address.isKnown || address.object == 0 || (!isOff && about.alignment.value_or(needed) >= needed))
        return;
    const auto certainty = now(site).certainty;
    if (certainty == Certainty::Doubtful)
        return;

    const auto& geometry = m_launch.geometry;
    const bool isProven = isOff && certainty == Certainty::Certain;
    const auto describe = [&] {
        const auto* vector = type->getAs<VectorType>();
        const auto name = m_context.removeAddrSpaceQualType(type).getUnqualifiedType().getAsString();
        const auto use =
            fmt::format("work-item {} uses byte {} of '{}' as {}, which must lie at a multiple of {}",
                        m_walk.item.name(geometry), static_cast<std::int64_t>(address.bits), about.name, name, needed);
        if (!isOff) {
            return fmt::format("{}, and '{}' is only sure to start at a multiple of {}; declare it with "
                               "__attribute__((aligned({})))",
                               use, about.name, about.alignment.value_or(1), needed);
        }
        const bool lanesFit = vector && address.bits % m_shapes.of(vector->getElementType()).alignment == 0;
        return lanesFit
            ? fmt::format("{0}; use vload{1} or vstore{1} in place of the cast", use, vector->getNumElements())
            : use + "; copy it byte by byte, or pad the data so that it does";
    };
    m_findings.add(
        {"misaligned", mix(about.identity, needed), isProven, site->getExprLoc(), m_walk.item.number(geometry)},
        describe);
}

/// The marks for what is read at this step, if that is undefined and has none yet.
Marks Walker::undefinedAt(const Cell& address, Scalar type, const Expr* site)
{
    const auto& object = m_objects[address.object];
    if (!object.isShared()) {
        const bool isUnset = address.isKnown ? object.isUnsetAt(address.bits, type) : object.isWhollyUnset();
        return isUnset ? m_undefined.ofUnsetRead(site, object.about, address) : 0;
    }
    const auto known = m_undefinedReads.find(m_walk.steps);
    if (known == m_undefinedReads.end())
        return 0;
    return known->second != 0 ? known->second : m_undefined.ofUnsetRead(site, object.about, address);
}

/// Whether an access is made only because an overflow has left its place or its branch undecided.
bool Walker::followsFromOverflow(const Cell& address) const
{
    return m_numbers.hasOverflowed() && (!address.isKnown || path().certainty == Certainty::Doubtful);
}

void Walker::loseTrack()
{
    if (m_walk.steps < m_walk.followed.step)
        m_walk.followed = {m_walk.meetings.size(), m_walk.steps};
}

void Walker::record(Access access)
{
    if (m_isTrying)
        return;
    if (m_numbers.hasOverflowed() && !access.address.isKnown) {
        loseTrack();
        return;
    }
    m_footprint.insert(access.site);
    access.phase = m_walk.meetings.size();
    access.step = m_walk.steps;
    access.meeting = m_meeting;
    access.fence = describe(access.address.object).space == Space::Local ? m_localFence : m_globalFence;
    access.certainty = path().certainty;
    access.mayRace &= !m_isSynchronised;
    m_walk.accesses.push_back(access);
}

void Walker::synchronise()
{
    m_isSynchronised = true;
    forgetShared(m_meeting);
}

void Walker::forgetShared(std::uint64_t symbol)
{
    loseTrack();
    for (const auto id : m_shared) {
        if (m_objects[id].about.mayBeStoredTo)
            m_objects[id].forget(symbol, 0);
    }
}

void Walker::forgetPointedTo(std::uint64_t symbol)
{
    for (auto& object : m_objects) {
        if (object.isPointedTo && object.about.space == Space::Private)
            object.forget(symbol, 0);
    }
}

} // namespace leash::checker
