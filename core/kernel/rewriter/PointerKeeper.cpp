#include "core/kernel/rewriter/PointerKeeper.h"

#include "core/kernel/rewriter/Renamer.h"
#include "core/kernel/rewriter/Types.h"

namespace leash::rewriter {
namespace {

constexpr std::string_view nullOffset = "0x7fffffffffffffffL";

bool isVisible(const PointerOrigins::Object& object, const std::vector<const VarDecl*>& visible)
{
    return object.variable->isFileVarDecl() || llvm::is_contained(visible, object.variable);
}

std::string bytePointer(QualType pointer)
{
    return fmt::format("({} char*)", addressSpaceOf(pointer->getPointeeType()));
}

} // namespace

PointerKeeper::PointerKeeper(const Source& source, const FunctionDecl* kernel, const CutPlan& plan,
                             const Variables& variables)
    : m_source(source)
    , m_kernel(kernel)
    , m_variables(variables)
    , m_origins(kernel)
{
    for (const auto* parameter : kernel->parameters())
        numberOf({parameter, true});
    for (const auto* variable : plan.saved())
        forEachHolder(variable, variable->getType(), [&](const Decl* holder) { require(holder, variable); });
}

std::string PointerKeeper::declarations(TwinTarget target) const
{
    std::string text;
    for (const auto* parameter : m_kernel->parameters()) {
        if (const auto type = parameter->getType(); type->isPointerType() && parameter->getIdentifier())
            text += fmt::format("{0} char* const {1}_base = {2}{1};\n", addressSpaceOf(type->getPointeeType()),
                                parameter->getName().str(), bytePointer(type));
    }
    // PoCL 6 aborts where one pass of its optimiser leaves more to do, as it does with tags that a loop swaps.
    const auto* type = target == TwinTarget::Cpu ? "volatile uint" : "uint";
    for (const auto* variable : m_tagged) {
        const auto* parameter = dyn_cast<ParmVarDecl>(variable);
        text += fmt::format("{} {}_tag = {};\n", type, variable->getName().str(),
                            parameter ? parameter->getFunctionScopeIndex() : 0);
    }
    return text;
}

std::string_view PointerKeeper::tagUpdatesAt(const Stmt* node) const
{
    const auto known = m_tagUpdates.find(node);
    return known == m_tagUpdates.end() ? std::string_view() : known->second;
}

std::optional<std::string> PointerKeeper::tagOf(const Decl* holder) const
{
    return llvm::is_contained(m_tagged, holder) ? std::optional(cast<VarDecl>(holder)->getNameAsString() + "_tag")
                                                : std::nullopt;
}

std::string PointerKeeper::offsetOf(const std::string& pointer, const Decl* holder, QualType type,
                                    const std::vector<const VarDecl*>& visible) const
{
    auto offset = fmt::format("(long)({}{} - {})", bytePointer(type), pointer, baseOf(holder, type, visible));
    return m_origins.of(holder).mayBeNull ? fmt::format("({} ? {} : {})", pointer, offset, nullOffset) : offset;
}

std::string PointerKeeper::pointerAt(const std::string& offset, const Decl* holder, QualType type,
                                     const std::vector<const VarDecl*>& visible) const
{
    const auto cast = fmt::format("({} void*)", addressSpaceOf(type->getPointeeType()));
    auto pointer = fmt::format("{}({} + {})", cast, baseOf(holder, type, visible), offset);
    return m_origins.of(holder).mayBeNull ? fmt::format("({} == {} ? {}0 : {})", offset, nullOffset, cast, pointer)
                                          : pointer;
}

bool PointerKeeper::canRestore(const VarDecl* variable, const std::vector<const VarDecl*>& visible) const
{
    bool can = true;
    forEachHolder(variable, variable->getType(), [&](const Decl* holder) {
        can &=
            llvm::all_of(m_origins.of(holder).objects, [&](const auto& object) { return isVisible(object, visible); });
    });
    return can;
}

void PointerKeeper::forEachHolder(const Decl* holder, QualType type,
                                  const std::function<void(const Decl*)>& visit) const
{
    const auto* element = type->getBaseElementTypeUnsafe();
    if (element->isPointerType())
        visit(holder);
    if (const auto* record = element->getAsRecordDecl()) {
        for (const auto* field : record->fields())
            forEachHolder(field, field->getType(), visit);
    }
}

void PointerKeeper::require(const Decl* holder, const VarDecl* saved)
{
    const auto& origins = m_origins.of(holder);
    for (const auto& object : origins.objects) {
        numberOf(object);
        // A helper's own table has no name where the kernel stops.
        const auto* owner = object.variable->getParentFunctionOrMethod();
        if (owner && owner != m_kernel && !isPrivate(object.variable))
            refuse(saved);
    }
    if (!origins.isUnknown && (origins.objects.size() <= 1 || llvm::is_contained(m_tagged, holder)))
        return;

    const auto* variable = dyn_cast<VarDecl>(holder);
    const bool canBeTagged = variable && variable->getParentFunctionOrMethod() == m_kernel
        && variable->getType()->isPointerType() && !m_variables.escapes(variable);
    if (origins.isUnknown || !canBeTagged)
        refuse(saved);
    m_tagged.push_back(variable);
    tagAssignments(variable, saved);
}

void PointerKeeper::tagAssignments(const VarDecl* variable, const VarDecl* saved)
{
    forEachAssignment(m_kernel->getBody(), [&](const VarDecl* assigned, const Expr* value) {
        if (assigned != variable)
            return;
        const auto roots = m_origins.rootsOf(value);
        for (const auto& root : roots) {
            if (root.isNull || root.holder == variable)
                continue;
            // One expression with several roots reads through a pointer to a pointer, and it is not known which.
            const bool isAmbiguous =
                llvm::count_if(roots, [&](const auto& other) { return other.expression == root.expression; }) > 1;
            if (isAmbiguous)
                refuse(saved);
            if (root.holder)
                require(root.holder, saved);

            const auto objects = root.object ? std::vector{*root.object} : m_origins.of(root.holder).objects;
            const auto tag = tagOf(root.holder).value_or(std::to_string(objects.empty() ? 0 : numberOf(objects[0])));
            m_tagUpdates[root.expression] += fmt::format("{}_tag = {}, ", variable->getName().str(), tag);
        }
    });
}

void PointerKeeper::refuse(const VarDecl* saved) const
{
    m_source.refuse(
        saved->getLocation(),
        fmt::format("{} is live across a cut, and it is not known which object it points into", describe(saved)));
}

std::size_t PointerKeeper::numberOf(const PointerOrigins::Object& object)
{
    if (!llvm::is_contained(m_objects, object))
        m_objects.push_back(object);
    return llvm::find(m_objects, object) - m_objects.begin();
}

std::string PointerKeeper::baseOf(const Decl* holder, QualType type, const std::vector<const VarDecl*>& visible) const
{
    std::string base;
    for (const auto& object : m_origins.of(holder).objects) {
        if (!isVisible(object, visible))
            continue;
        const auto name = object.variable->getNameAsString();
        const auto address = bytePointer(type) + (object.isPointee ? name + "_base" : '&' + name);
        base = base.empty() ? address
                            : fmt::format("({} == {} ? {} : {})", tagOf(holder).value_or(""),
                                          llvm::find(m_objects, object) - m_objects.begin(), address, base);
    }
    return base.empty() ? bytePointer(type) + '0' : base;
}

} // namespace leash::rewriter
