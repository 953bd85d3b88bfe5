#include "core/kernel/checker/Functions.h"
#include "core/kernel/checker/Walker.h"

namespace leash::checker {
namespace {

constexpr std::uint64_t localFence = 1;
constexpr std::uint64_t globalFence = 2;

} // namespace

Value Walker::builtin(const CallExpr* expression)
{
    const auto name = builtinName(expression);
    if (name.empty())
        throw Stop();
    llvm::SmallVector<Value, 3> arguments;
    for (const auto* argument : expression->arguments()) {
        const llvm::SaveAndRestore selecting(m_isSelecting, m_isSelecting || name == "select");
        arguments.push_back(valueOf(argument));
    }
    count(operationsOf(name));

    if (const auto answer = workItemFunction(name, arguments))
        return {*answer};
    if (isAtomic(expression) && !arguments.empty() && expression->getArg(0)->getType()->isPointerType())
        return atomic(expression, arguments);
    if (name.starts_with("vload") || name.starts_with("vstore"))
        return transferVector(expression, arguments);
    if (name == "__builtin_expect")
        return arguments[0];
    if (isBarrier(expression))
        meet(expression, arguments[0][0]);
    else if (name.starts_with("work_group_") || name == "wait_group_events")
        meet(expression, {localFence | globalFence});
    if (name.contains("sub_group") && !name.starts_with("get_"))
        synchronise();
    if (name.contains("printf") || name.contains("write_") || name.starts_with("enqueue_"))
        m_walk.hasEffect = m_walk.hasOwnWork = true;
    if (name.contains("printf") || name.starts_with("write_image")) {
        for (const auto& argument : ArrayRef(arguments).take_back(name.contains("printf") ? arguments.size() : 1))
            m_undefined.useAsResult(now(expression), argument);
    }

    auto symbol = static_cast<std::uint64_t>(llvm::hash_value(name));
    unsigned marks = name.starts_with("read_image") ? mark::data : 0;
    for (const auto& argument : arguments) {
        for (const auto& cell : argument) {
            symbol = mix(symbol, cell.bits);
            marks |= cell.marks & ~mark::particular;
        }
    }
    for (const auto* pointer : storedThrough(m_context, expression)) {
        const auto position = llvm::find(expression->arguments(), pointer) - expression->arguments().begin();
        write({symbol, arguments[position][0].object, 0, false}, Scalar::UChar, Cell::unknown(symbol, marks),
              expression);
    }
    if (name.contains("work_group_") && !name.contains("scan"))
        return unknownValue(expression, m_meeting, mark::opaque);

    // Whatever was not worked out from known arguments is not free to have any value.
    auto value = unknownValue(expression, symbol, marks | (marks & mark::data ? 0 : mark::opaque));
    if (arguments.empty())
        return value;
    const auto from = m_shapes.of(expression->getArg(0)).scalar();
    const auto& shape = m_shapes.of(expression);
    for (std::size_t lane = 0; lane < value.size(); ++lane) {
        llvm::SmallVector<Cell, 3> operands;
        for (const auto& argument : arguments)
            operands.push_back(argument[std::min(lane, argument.size() - 1)]);
        value[lane].marks |= undefinedIn(name, arguments, lane, value.size());
        if (name == "mul24" || name == "mad24")
            value[lane] = m_numbers.multiply24(now(expression), from, operands);
        else if (name.starts_with("convert_") && !name.contains("_sat") && !name.contains("_rt"))
            value[lane] = m_numbers.convert(now(expression), operands[0], from, shape.scalar());
        else if (const auto result = evaluated(name, operands, from, shape))
            value[lane] = *result;
    }
    return value;
}

std::optional<Cell> Walker::workItemFunction(StringRef name, llvm::ArrayRef<Value> arguments) const
{
    if (!name.consume_front("get_"))
        return std::nullopt;
    const auto& geometry = m_launch.geometry;
    const auto& position = m_walk.item.position;
    const auto id = [](std::uint64_t number) { return Cell{number, 0, mark::counts | mark::varies}; };
    if (name == "work_dim")
        return Cell{geometry.dimensions};
    if (name == "global_linear_id")
        return id(m_walk.item.number(geometry));
    if (const auto& local = geometry.local; name == "local_linear_id")
        return id(position[0] % local[0] + local[0] * (position[1] % local[1] + local[1] * (position[2] % local[2])));
    if (arguments.size() != 1 || !arguments[0][0].isKnown)
        return std::nullopt;

    const auto d = arguments[0][0].bits;
    const auto at = d < 3 ? position.at(d) : 0;
    const auto global = d < 3 ? geometry.global.at(d) : 1;
    const auto local = d < 3 ? geometry.local.at(d) : 1;
    const auto offset = d < 3 ? geometry.offset.at(d) : 0;
    return llvm::StringSwitch<std::optional<Cell>>(name)
        .Case("global_id", id(at + offset))
        .Case("local_id", id(at % local))
        .Case("group_id", id(at / local))
        .Case("global_size", Cell{global})
        .Case("local_size", Cell{local})
        .Case("enqueued_local_size", Cell{local})
        .Case("num_groups", Cell{global / local})
        .Case("global_offset", Cell{offset})
        .Default(std::nullopt);
}

void Walker::meet(const CallExpr* barrier, const Cell& fences)
{
    const auto identity = mix(m_scopes.calls, symbolOf(barrier));
    m_walk.meetings.push_back({barrier, identity, path(), m_branch});
    m_footprint.insert(barrier);
    m_meeting = mix(m_meeting, identity);
    if (!fences.isKnown || (fences.bits & localFence) != 0)
        m_localFence = m_meeting;
    if (!fences.isKnown || (fences.bits & globalFence) != 0)
        m_globalFence = m_meeting;
    for (const auto id : m_shared) {
        if (m_objects[id].about.mayBeStoredTo)
            m_objects[id].share(mix(m_meeting, id));
    }
}

Value Walker::atomic(const CallExpr* expression, llvm::ArrayRef<Value> arguments)
{
    const auto name = builtinName(expression);
    const auto& address = arguments[0][0];
    const auto type = m_shapes.of(expression->getArg(0)->getType()->getPointeeType()).scalar();
    checkAlignment(address, expression->getArg(0)->getType()->getPointeeType(), expression);
    for (const auto& operand : arguments.drop_front()) {
        m_walk.hasOwnWork |= operand[0].has(mark::varies);
        m_undefined.useAsResult(now(expression), operand);
    }
    if (onlyReads(m_context, expression))
        return {read(address, type, expression, Access::Kind::AtomicRead)};

    // A lock is taken with values that are fixed beforehand; a retry has to work from what it has read.
    const bool isFixed = llvm::all_of(arguments.drop_front(), [](const Value& operand) {
        return operand[0].isKnown && !operand[0].has(mark::data) && operand[0].object == 0;
    });
    const bool mayLock =
        name.contains("xchg") || name.contains("exchange") || name.contains("_or") || name.contains("test_and_set");
    const bool locks = mayLock && isFixed && !expression->getType()->isVoidType()
        && (arguments.size() < 2 || name.contains("cmpxchg") || arguments[1][0].bits != 0);
    const auto symbol = mix(m_walk.item.number(m_launch.geometry), m_walk.steps);
    const unsigned marks = mark::opaque | mark::polled | mark::varies;
    write(address, type, Cell::unknown(symbol, marks), expression,
          locks ? Access::Kind::LockAttempt : Access::Kind::AtomicUpdate);
    if (name.contains("compare_exchange"))
        write(arguments[1][0], type, Cell::unknown(symbol, marks), expression);
    return unknownValue(expression, symbol, marks);
}

Value Walker::transferVector(const CallExpr* expression, llvm::ArrayRef<Value> arguments)
{
    const auto name = builtinName(expression);
    const bool stores = name.starts_with("vstore");
    const bool isHalf = name.contains("half");
    const auto& shape = m_shapes.of(stores ? expression->getArg(0) : expression);
    const auto lanes = static_cast<std::int64_t>(shape.parts.size());
    const auto type = isHalf ? Scalar::Half : shape.scalar();
    const std::int64_t bytes = widthOf(type) / 8;
    const auto stride = bytes * (lanes == 3 && name.contains("a_half") ? 4 : lanes);

    auto address = advanced(arguments.back()[0], arguments[stores ? 1 : 0][0], stride, expression);
    checkAlignment(address, expression->getArg(expression->getNumArgs() - 1)->getType()->getPointeeType(), expression);
    if (stores && describe(address.object).space == Space::Global)
        m_undefined.useAsResult(now(expression), arguments[0]);
    auto value = stores ? unknownValue(expression, 0, 0) : Value{};
    for (std::int64_t lane = 0; lane < lanes; ++lane, address.bits += bytes) {
        if (stores)
            write(address, type, converted(arguments[0][lane], shape.scalar(), type), expression);
        else
            value.push_back(read(address, type, expression));
    }
    return value;
}

} // namespace leash::checker
