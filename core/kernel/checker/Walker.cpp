#include "core/kernel/checker/Walker.h"

#include <cmath>

namespace leash::checker {
namespace {

Space spaceOf(const ASTContext& context, QualType type)
{
    type = context.getBaseElementType(type);
    return isIn(LangAS::opencl_local, type)   ? Space::Local
        : isIn(LangAS::opencl_global, type)   ? Space::Global
        : isIn(LangAS::opencl_constant, type) ? Space::Constant
                                              : Space::Private;
}

Cell offsetBy(Cell address, std::uint64_t bytes)
{
    address.bits += bytes;
    return address;
}

Cell scalarArgument(Scalar type, double number)
{
    // A double cannot have held a larger integer exactly.
    if (!isReal(type) && !(std::abs(number) < 0x1p53))
        return Cell::unknown(std::bit_cast<std::uint64_t>(number), mark::opaque);
    return isReal(type) ? Cell::ofReal(type, number) : Cell::ofInteger(type, static_cast<std::int64_t>(number));
}

} // namespace

Walker::Walker(const FunctionDecl* kernel, const KnownLaunch& launch, const Stores& stores, Findings& findings)
    : m_kernel(kernel)
    , m_context(kernel->getASTContext())
    , m_launch(launch)
    , m_stores(stores)
    , m_findings(findings)
    , m_shapes(m_context)
    , m_numbers(launch.geometry, findings)
    , m_undefined(launch.geometry, findings)
{
    add({});
    bindArguments();
}

void Walker::bindArguments()
{
    std::map<std::uint64_t, ObjectId> buffers;
    for (const auto* parameter : m_kernel->parameters()) {
        const auto position = m_arguments.size();
        auto& value = m_arguments.emplace_back();
        if (!parameter->getType()->isPointerType()) {
            const auto& shape = m_shapes.of(parameter->getType());
            const auto bytes = m_launch.values.find(position);
            const auto scalar = m_launch.scalars.find(position);
            for (const auto& [type, offset] : shape.parts) {
                if (bytes != m_launch.values.end() && std::ssize(bytes->second) == shape.size) {
                    std::uint64_t raw = 0;
                    std::memcpy(&raw, &bytes->second[offset], widthOf(type) / 8);
                    value.push_back(Cell::ofRaw(type, raw));
                } else if (scalar != m_launch.scalars.end() && shape.parts.size() == 1) {
                    value.push_back(scalarArgument(type, scalar->second));
                } else {
                    value.push_back(Cell::unknown(mix(position, offset), mark::opaque));
                }
            }
            continue;
        }

        const auto pointee = parameter->getType()->getPointeeType();
        Object::Description about{.name = parameter->getNameAsString(),
                                  .identity = symbolOf(parameter),
                                  .space = spaceOf(m_context, pointee) == Space::Local ? Space::Local : Space::Global,
                                  .elementSize = m_shapes.of(m_context.getBaseElementType(pointee)).size};
        about.mayBeStoredTo = about.space == Space::Local || m_stores.mayStoreTo(parameter);
        if (const auto local = m_launch.localBytes.find(position); local != m_launch.localBytes.end())
            about.size = local->second;
        const auto buffer = m_launch.buffers.find(position);
        if (buffer == m_launch.buffers.end()) {
            value.push_back({.object = add(about)});
            continue;
        }
        const auto& [identity, bytes] = buffer->second;
        about.size = bytes;
        if (const auto contents = m_launch.contents.find(identity); contents != m_launch.contents.end())
            about.contents = &contents->second;
        auto& object = buffers[identity];
        object = object != 0 ? object : add(about);
        m_objects[object].about.mayBeStoredTo |= about.mayBeStoredTo;
        value.push_back({.object = object});
    }
}

Walk Walker::walk(const WorkItem& item, Effort effort, UndefinedReads undefinedReads)
{
    m_walk = {.item = item, .effort = effort};
    m_undefinedReads = std::move(undefinedReads);
    m_scopes = {.ofReturn = this, .function = m_kernel};
    m_doubts.clear();
    m_journal.clear();
    m_footprint.clear();
    m_branch = nullptr;
    m_meeting = m_localFence = m_globalFence = 0;
    m_isTrying = m_isSynchronised = m_hasTestedIndex = false;
    for (const auto object : m_shared)
        m_objects[object].reset(object);
    for (const auto* parameter : m_kernel->parameters())
        assign(objectOf(parameter), parameter->getType(), m_arguments[parameter->getFunctionScopeIndex()]);

    m_numbers.begin(item);
    m_undefined.begin(item);
    try {
        if (run(m_kernel->getBody()) == Flow::Goto)
            throw Stop();
        m_walk.meetings.push_back({nullptr, 0, path(), m_branch});
        m_walk.isTurnedAway = m_hasTestedIndex;
    } catch (const Stop&) {
        m_walk.isUniform = false;
        loseTrack();
    }
    m_walk.isTurnedAway |= m_numbers.hasOverflowed();
    for (auto& wait : m_walk.waits) {
        wait.takesTurns = llvm::any_of(m_walk.accesses, [&](const Access& access) {
            return access.step > wait.poll.step && access.writes() && access.address.object == wait.poll.address.object
                && access.address.isSameAs(wait.poll.address);
        });
    }
    m_numbers.end();
    m_walk.footprint = m_numbers.hasOverflowed();
    for (const auto* site : m_footprint)
        m_walk.footprint += mix(symbolOf(site), 0);
    return std::move(m_walk);
}

void Walker::step()
{
    if (++m_walk.steps > m_walk.effort.inAll)
        throw Stop();
}

void Walker::count(double operations)
{
    m_walk.operations += m_doubts.empty() && !m_isTrying ? operations : 0;
}

WalkPosition Walker::now(const Expr* site) const
{
    return {site, m_isTrying ? Certainty::Doubtful : path().certainty, m_walk.steps};
}

ObjectId Walker::add(Object::Description description)
{
    const auto id = static_cast<ObjectId>(m_objects.size());
    auto& object = m_objects.emplace_back(std::move(description));
    object.reset(id);
    if (object.isShared())
        m_shared.push_back(id);
    return id;
}

ObjectId Walker::objectOf(const VarDecl* variable)
{
    // Without recursion, a variable has only one life at a time.
    if (const auto known = m_objectIds.lookup(variable->getCanonicalDecl()))
        return known;
    const auto* definition = variable->getDefinition() ? variable->getDefinition() : variable;
    const auto type = definition->getType();
    const auto id = add({.name = variable->getNameAsString(),
                         .identity = symbolOf(variable),
                         .space = spaceOf(m_context, type),
                         .size = type->isIncompleteType() ? std::nullopt : std::optional(m_shapes.of(type).size),
                         .elementSize = m_shapes.of(m_context.getBaseElementType(type)).size,
                         .alignment = m_context.getDeclAlign(definition).getQuantity()});
    m_objectIds[variable->getCanonicalDecl()] = id;
    if (m_objects[id].about.space == Space::Constant && definition->getInit()) {
        const auto steps = std::exchange(m_walk.steps, std::numeric_limits<std::int32_t>::min());
        m_objects[id].zero();
        initialise(id, 0, definition->getInit());
        m_walk.steps = steps;
    }
    return id;
}

ObjectId Walker::temporaryFor(const Expr* expression)
{
    auto id = m_objectIds.lookup(expression);
    if (id == 0)
        m_objectIds[expression] = id = add({.name = "a temporary", .size = m_shapes.of(expression).size});
    m_objects[id].zero();
    initialise(id, 0,
               isa<CompoundLiteralExpr>(expression) ? cast<CompoundLiteralExpr>(expression)->getInitializer()
                                                    : expression);
    return id;
}

/// The object must have been zeroed.
void Walker::initialise(ObjectId object, std::int64_t offset, const Expr* value)
{
    const auto* list = dyn_cast<InitListExpr>(value);
    const auto* record = value->getType()->getAsRecordDecl();
    if (const auto* text = dyn_cast<StringLiteral>(value->IgnoreParens())) {
        for (const char c : text->getBytes())
            m_objects[object].write(offset++, Scalar::Char, Cell::ofInteger(Scalar::Char, c));
    } else if (list && record) {
        auto field = record->field_begin();
        for (const auto* part : list->inits())
            initialise(object, offset + (record->isUnion() ? 0 : m_context.getFieldOffset(*field++) / 8), part);
    } else if (list && !value->getType()->isVectorType()) {
        for (const auto* part : list->inits()) {
            initialise(object, offset, part);
            offset += m_shapes.of(part).size;
        }
    } else if (!isa<ImplicitValueInitExpr>(value)) {
        const auto cells = valueOf(value);
        const auto& shape = m_shapes.of(value);
        for (std::size_t i = 0; i < shape.parts.size(); ++i)
            m_objects[object].write(offset + shape.parts[i].offset, shape.parts[i].scalar, cells[i]);
        if (!shape.isComplete)
            m_objects[object].forget(offset, 0);
    }
}

void Walker::assign(ObjectId object, QualType type, const Value& value)
{
    const auto& shape = m_shapes.of(type);
    m_objects[object].reset(object);
    m_objects[object].assignedAt = m_walk.steps;
    for (std::size_t i = 0; i < std::min(shape.parts.size(), value.size()); ++i)
        m_objects[object].write(shape.parts[i].offset, shape.parts[i].scalar, value[i]);
}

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
    m_walk.hasOwnWork |= inherited != 0 && (address.isKnown || !m_numbers.hasOverflowed());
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
    m_walk.hasOwnWork |= isOwn && (address.isKnown || !m_numbers.hasOverflowed());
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
