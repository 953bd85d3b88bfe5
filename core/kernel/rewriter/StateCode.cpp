#include "core/kernel/rewriter/StateCode.h"

#include "core/kernel/model/Pool.h"
#include "core/kernel/rewriter/Renamer.h"
#include "core/kernel/rewriter/Types.h"

namespace leash::rewriter {
namespace {

/// No GPU has more registers for a work-item.
constexpr std::size_t mostWordsInRegisters = 256;

/// Any member of a union may be the one that matters, and an array of bytes would waste most of each word.
bool isKeptAsBytes(const ASTContext& context, QualType type)
{
    return type->isUnionType() || (type->isArrayType() && context.getBaseElementType(type)->isCharType());
}

std::string stateWord(bool saves, std::size_t first, const std::string& index)
{
    return fmt::format("{}[({} + {}) * {}]", saves ? "leash_out" : "leash_in", first, index, pool::lanes);
}

std::string keptWord(const VarDecl* variable, const std::string& index)
{
    return fmt::format("{}_kept[{}]", variable->getName().str(), index);
}

/// Unrolling lets an array stay in registers. For one that cannot, it only makes work for the compiler.
std::string loopOver(const std::string& counter, std::size_t count, bool unrolls, const std::string& body)
{
    // Mesa puts an array into memory before it heeds the hint.
    if (constexpr std::size_t mostWrittenOut = 8; unrolls && count <= mostWrittenOut) {
        std::string text;
        for (std::size_t index = 0; index < count; ++index)
            text += fmt::format("{{ const uint {} = {}; {}}} ", counter, index, body);
        return text;
    }
    return fmt::format("for /*hint unroll {2}*/ (uint {0} = 0; {0} < {1}; ++{0}) {{ {3}}} ", counter, count,
                       unrolls ? "" : "1 ", body);
}

} // namespace

/// Writes the copy of one variable, number by number, in either direction.
class StateCode::Copier {
public:
    struct Copy {
        std::string text;
        std::size_t words = 0;
    };

    const StateCode& state;
    const VarDecl* variable;
    const std::vector<const VarDecl*>& visible;
    bool saves;
    std::function<std::string(const std::string& index)> word;

    Copy copy(const std::string& value, QualType type, const Decl* holder, const std::string& index,
              int depth = 0) const
    {
        const auto& context = state.m_source.context();
        const auto after = [&](std::size_t words) { return fmt::format("{} + {}", index, words); };
        Copy all;
        const auto append = [&](const Copy& part) { all = {all.text + part.text, all.words + part.words}; };

        if (isKeptAsBytes(context, type))
            return copyBytes(value, bytesOf(context, type), index, depth);
        if (const auto* array = context.getAsConstantArrayType(type)) {
            const auto counter = fmt::format("leash_k{}", depth);
            const auto element = fmt::format("{}[{}]", value, counter);
            const auto stride = copy(element, array->getElementType(), holder, "0", depth + 1).words;
            const auto each = copy(element, array->getElementType(), holder,
                                   fmt::format("{} + {} * {}", index, counter, stride), depth + 1);
            return {loopOver(counter, array->getZExtSize(), unrolls(), each.text), stride * array->getZExtSize()};
        }
        if (const auto* record = type->getAsRecordDecl()) {
            for (const auto* field : record->fields()) {
                if (field->isAnonymousStructOrUnion())
                    return copyBytes(value, bytesOf(context, type), index, depth);
                append(copy(value + '.' + field->getNameAsString(), field->getType(), field, after(all.words), depth));
            }
            return all;
        }
        if (const auto* vector = type->getAs<VectorType>()) {
            for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
                append(copy(fmt::format("{}.s{:x}", value, lane), vector->getElementType(), holder, after(all.words),
                            depth));
            return all;
        }
        if (type->isPointerType())
            return copyPointer(value, type, holder, index);
        if (const auto scalar = scalarOf(context, type))
            return copyScalar(value, *scalar, index);
        state.m_source.refuse(variable->getLocation(),
                              fmt::format("{} is live across a cut, and its type cannot be saved", describe(variable)));
    }

private:
    bool unrolls() const { return !state.m_inMemory.contains(variable); }

    std::string saveLong(const std::string& bits, const std::string& index) const
    {
        return fmt::format("{{ ulong leash_bits = {}; {} = (uint)leash_bits; {} = (uint)(leash_bits >> 32); }} ", bits,
                           word(index), word(index + " + 1"));
    }

    std::string savedLong(const std::string& index) const
    {
        return fmt::format("((ulong){} << 32 | {})", word(index + " + 1"), word(index));
    }

    Copy copyScalar(const std::string& value, Scalar scalar, const std::string& index) const
    {
        const auto bitsType = sizeOf(scalar) == 8 ? "ulong" : sizeOf(scalar) == 4 ? "uint" : "ushort";
        const auto bits = isFloating(scalar) ? fmt::format("as_{}({})", bitsType, value) : value;
        if (saves)
            return sizeOf(scalar) == 8 ? Copy{saveLong(bits, index), 2}
                                       : Copy{fmt::format("{} = {}; ", word(index), bits), 1};
        const auto kept = sizeOf(scalar) == 8 ? savedLong(index) : word(index);
        return {isFloating(scalar) ? fmt::format("{} = as_{}(({}){}); ", value, nameOf(scalar), bitsType, kept)
                                   : fmt::format("{} = ({}){}; ", value, nameOf(scalar), kept),
                sizeOf(scalar) == 8 ? 2U : 1U};
    }

    Copy copyPointer(const std::string& value, QualType type, const Decl* holder, const std::string& index) const
    {
        const auto tag = state.m_pointers.tagOf(holder);
        auto all = tag ? copyScalar(*tag, Scalar::UInt, index + " + 2") : Copy{};
        all.text += saves ? saveLong(state.m_pointers.offsetOf(value, holder, type, visible), index)
                          : fmt::format("{} = {}; ", value,
                                        state.m_pointers.pointerAt("(long)" + savedLong(index), holder, type, visible));
        all.words += 2;
        return all;
    }

    Copy copyBytes(const std::string& value, std::size_t bytes, const std::string& index, int depth) const
    {
        if (hasPart(variable->getType(), [](QualType part) { return part->isPointerType(); })
            && hasPart(variable->getType(), [](QualType part) {
                   return part->isUnionType()
                       || (part->isRecordType() && part->getAsRecordDecl()->isAnonymousStructOrUnion());
               }))
            state.m_source.refuse(variable->getLocation(),
                                  fmt::format("{} mixes pointers with a union", describe(variable)));

        const auto counter = fmt::format("leash_k{}", depth);
        const auto copyWord = [&](const std::string& number, std::size_t count) {
            const auto place = word(fmt::format("{} + {}", index, number));
            const auto address = fmt::format("(__private uchar*)&{} + 4 * {}", value, number);
            return saves ? fmt::format("{} = leash_pack({}, {}); ", place, address, count)
                         : fmt::format("leash_unpack({}, {}, {}); ", address, count, place);
        };
        return {loopOver(counter, bytes / 4, unrolls(), copyWord(counter, 4))
                    + (bytes % 4 ? copyWord(std::to_string(bytes / 4), bytes % 4) : ""),
                (bytes + 3) / 4};
    }
};

StateCode::StateCode(const Source& source, const FunctionDecl* kernel, const CutPlan& plan,
                     const PointerKeeper& pointers)
    : m_source(source)
    , m_plan(plan)
    , m_pointers(pointers)
{
    for (const auto* variable : plan.saved()) {
        const std::vector<const VarDecl*> none;
        const Copier counter{*this, variable, none, true, std::identity{}};
        m_places[variable] = {m_wordsPerItem, counter.copy("", variable->getType(), variable, "0").words};
        m_wordsPerItem += m_places[variable].count;
    }
    findWhatIsInMemory();
    if (plan.teamwork() == Teamwork::Meetings) {
        findResidents(kernel);
        findLodgers();
    }

    const auto& context = source.context();
    const auto isWordAligned = [&](QualType type) {
        return !type->isIncompleteType() && context.getTypeAlign(type) >= 32;
    };
    for (const auto* parameter : kernel->parameters()) {
        if (const auto pointee = parameter->getType()->getPointeeType();
            !pointee.isNull() && isIn(LangAS::opencl_local, pointee)) {
            const auto name = parameter->getNameAsString();
            m_localSizeNames.push_back(name + "_bytes");
            m_localObjects.push_back({name + "_base", m_localSizeNames.back(), isWordAligned(pointee)});
        }
    }
    forEach(kernel->getBody(), [&](const Stmt* node) {
        for (const auto* variable : variablesOf(node)) {
            const auto type = variable->getType();
            if (!isIn(LangAS::opencl_local, type))
                continue;
            if (hasPart(type, [](QualType part) { return part->isPointerType(); }))
                source.refuse(variable->getLocation(),
                              fmt::format("{} keeps a pointer in local memory", describe(variable)));
            m_localObjects.push_back(
                {'&' + variable->getNameAsString(), std::to_string(bytesOf(context, type)), isWordAligned(type)});
            m_localWords += (bytesOf(context, type) + 3) / 4;
        }
    });
}

/// At each stop, the smallest variables get the registers.
void StateCode::findWhatIsInMemory()
{
    for (const auto& stop : m_plan.stops()) {
        auto saved = stop.saved;
        std::ranges::stable_sort(saved, {}, [&](const VarDecl* variable) { return m_places.at(variable).count; });
        std::size_t words = 0;
        for (const auto* variable : saved) {
            words += m_places.at(variable).count;
            if (words > mostWordsInRegisters)
                m_inMemory.insert(variable);
        }
    }
}

/// A second copy of a large array would be made at every barrier. It could also overflow a CPU device's stack, which
/// holds the private memory of a whole group.
void StateCode::findResidents(const FunctionDecl* kernel)
{
    const auto* body = cast<CompoundStmt>(kernel->getBody());
    const bool hasOwnTypes = findIn<DeclStmt>(body, [](const DeclStmt* declarations) {
        return llvm::any_of(declarations->decls(), [](const Decl* declaration) { return isa<TypeDecl>(declaration); });
    });
    forEach<DeclStmt>(body, [&](const DeclStmt* declaration) {
        const auto* variable = declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
        if (!m_inMemory.contains(variable)
            || hasPart(variable->getType(), [](QualType part) { return part->isPointerType(); }))
            return;
        if (variable->hasInit()) {
            if (llvm::is_contained(body->body(), declaration))
                m_residents[variable] = "";
            return;
        }
        const auto& context = m_source.context();
        const auto type = variable->getType();
        const auto lifted = declarationOf(context, type, variable->getNameAsString());
        const bool hasOwnAlignment =
            context.getTypeAlign(type) != context.getTypeAlign(context.getBaseElementType(type));
        if (lifted && !hasOwnTypes && !hasOwnAlignment && !variable->hasAttrs())
            m_residents[variable] = *lifted + ";\n";
    });
}

/// What is kept stays in registers through every meeting, so variables that are never saved together take turns.
void StateCode::findLodgers()
{
    std::vector<std::vector<const VarDecl*>> houses; // each begins with its host
    for (const auto* variable : m_plan.saved()) {
        if (m_inMemory.contains(variable))
            continue;
        const auto meets = [&](const VarDecl* other) {
            return llvm::any_of(m_plan.stops(), [&](const auto& stop) {
                return llvm::is_contained(stop.saved, variable) && llvm::is_contained(stop.saved, other);
            });
        };
        const auto house = llvm::find_if(houses, [&](const auto& tenants) {
            return m_places.at(tenants.front()).count >= m_places.at(variable).count && llvm::none_of(tenants, meets);
        });
        if (house == houses.end()) {
            houses.push_back({variable});
        } else {
            house->push_back(variable);
            m_hosts[variable] = house->front();
        }
    }
}

bool StateCode::isLifted(const Stmt* statement) const
{
    return llvm::any_of(variablesOf(statement), [&](const VarDecl* variable) {
        return m_residents.contains(variable) && !variable->hasInit();
    });
}

std::string StateCode::save(const VarDecl* variable, const std::vector<const VarDecl*>& visible) const
{
    return m_residents.contains(variable) ? "" : copy(true, variable, visible);
}

std::string StateCode::restore(const VarDecl* variable, const std::vector<const VarDecl*>& visible) const
{
    return m_residents.contains(variable) ? "" : copy(false, variable, visible);
}

std::string StateCode::copy(bool saves, const VarDecl* variable, const std::vector<const VarDecl*>& visible) const
{
    const bool isKept = m_plan.teamwork() == Teamwork::Meetings && !m_residents.contains(variable);
    const auto* host = m_hosts.contains(variable) ? m_hosts.at(variable) : variable;
    const auto word = [&](const std::string& index) {
        return isKept ? keptWord(host, index) : stateWord(saves, m_places.at(variable).first, index);
    };
    return Copier{*this, variable, visible, saves, word}
        .copy(variable->getNameAsString(), variable->getType(), variable, "0")
        .text;
}

std::string StateCode::declareKept() const
{
    std::string text;
    for (const auto* variable : m_plan.saved()) {
        if (m_hosts.contains(variable))
            continue;
        const auto words = std::to_string(std::max<std::size_t>(m_places.at(variable).count, 1));
        text += m_residents.contains(variable) ? m_residents.at(variable)
                                               : fmt::format("uint {} = {{0}};\n", keptWord(variable, words));
    }
    return text;
}

std::string StateCode::saveKept() const
{
    return copyKept(true);
}

std::string StateCode::restoreKept() const
{
    return copyKept(false);
}

std::string StateCode::copyKept(bool saves) const
{
    std::string text;
    for (const auto* variable : m_plan.saved()) {
        if (m_hosts.contains(variable))
            continue;
        if (m_residents.contains(variable)) {
            text += copy(saves, variable, {});
            continue;
        }
        const auto [first, count] = m_places.at(variable);
        const auto kept = keptWord(variable, "leash_k0");
        const auto state = stateWord(saves, first, "leash_k0");
        text += loopOver("leash_k0", count, !m_inMemory.contains(variable),
                         fmt::format("{} = {}; ", saves ? state : kept, saves ? kept : state));
    }
    return text;
}

std::string StateCode::localSizeParameters() const
{
    std::string text;
    for (const auto& name : m_localSizeNames)
        text += ", uint " + name;
    return text;
}

std::string StateCode::totalLocalWords() const
{
    auto text = std::to_string(m_localWords);
    for (const auto& name : m_localSizeNames)
        text += fmt::format(" + ({} + 3) / 4", name);
    return text;
}

std::string StateCode::copyLocalMemory(std::string_view function, std::string_view words) const
{
    std::string text;
    std::string place(words);
    for (const auto& [address, bytes, isWordAligned] : m_localObjects) {
        text += fmt::format("{}({}, (__local uchar*){}, {}, {});\n", function, place, address, bytes,
                            isWordAligned ? 1 : 0);
        place += fmt::format(" + ({} + 3) / 4", bytes);
    }
    return text;
}

} // namespace leash::rewriter
