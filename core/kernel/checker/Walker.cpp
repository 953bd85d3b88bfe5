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

} // namespace leash::checker
