#include "core/kernel/rewriter/Rounding.h"

#include "core/kernel/rewriter/Renamer.h"
#include "core/kernel/rewriter/Types.h"
#include "core/kernel/rewriter/Variables.h"

namespace leash::rewriter {
namespace {

bool isFloating(QualType type)
{
    return hasPart(type, [](QualType part) { return part->hasFloatingRepresentation(); });
}

bool contracts(FPOptions options)
{
    return options.getFPContractMode() != LangOptions::FPM_Off;
}

const Stmt* findFloatArithmetic(const Stmt* code)
{
    return findIn<BinaryOperator>(code, [](const BinaryOperator* operation) {
        return isFloating(operation->getType()) && operation->getOpcode() != BO_Assign && !operation->isCommaOp();
    });
}

/// Follows values through copies to find a product that is held in a variable and later added to something. An
/// uncut kernel may fuse the two, but a saved product has been rounded.
class ProductTracer {
public:
    ProductTracer(const FunctionDecl* kernel, bool alwaysContracts)
        : m_language(kernel->getLangOpts())
        , m_alwaysContracts(alwaysContracts)
    {
        const auto functions = reachableFrom(kernel);
        for (auto known = SIZE_MAX; std::exchange(known, size()) != size();) {
            for (const auto* function : functions)
                trace(function);
        }
    }

    bool holdsAddedProduct(const VarDecl* variable) const
    {
        return m_products.contains(variable) && m_addends.contains(variable);
    }

private:
    std::size_t size() const { return m_products.size() + m_addends.size(); }

    void trace(const FunctionDecl* function)
    {
        forEach(function->getBody(), [&](const Stmt* node) {
            for (const auto* variable : variablesOf(node))
                flow(variable, variable->getInit());
            const auto* binary = dyn_cast<BinaryOperator>(node);
            if (binary && targetOf(binary))
                flow(rootVariable(binary->getLHS()), binary->getOpcode() == BO_Assign ? binary->getRHS() : binary);
            if (binary && isFloating(binary->getType()) && is(binary, BO_Add, BO_Sub, BO_AddAssign, BO_SubAssign)) {
                for (const auto* operand : {binary->getLHS(), binary->getRHS()})
                    forEachSource(operand, [&](const Decl* holder, bool) { m_addends.insert(holder); });
            }
            if (const auto* exit = dyn_cast<ReturnStmt>(node))
                flow(function, exit->getRetValue());
            if (const auto* call = dyn_cast<CallExpr>(node); call && definitionOf(call)) {
                for (const auto [parameter, argument] : llvm::zip(definitionOf(call)->parameters(), call->arguments()))
                    flow(parameter, argument);
            }
        });
    }

    void flow(const Decl* to, const Expr* value)
    {
        if (!to)
            return;
        forEachSource(value, [&](const Decl* from, bool isProduct) {
            if (isProduct || m_products.contains(from))
                m_products.insert(to);
            if (!isProduct && m_addends.contains(to))
                m_addends.insert(from);
        });
    }

    template <class... Kinds>
    static bool is(const BinaryOperator* binary, Kinds... kinds)
    {
        return ((binary->getOpcode() == kinds) || ...);
    }

    void forEachSource(const Expr* value, const std::function<void(const Decl* holder, bool isProduct)>& visit) const
    {
        if (!value || !isFloating(value->getType()))
            return;
        const auto* binary = dyn_cast<BinaryOperator>(value);
        const auto* call = dyn_cast<CallExpr>(value);
        if (binary && binary->getOpcode() != BO_Assign && !binary->isCommaOp()) {
            // Division can be compiled as multiplication by a reciprocal.
            if (is(binary, BO_Mul, BO_Div, BO_MulAssign, BO_DivAssign)
                && (m_alwaysContracts || contracts(binary->getFPFeaturesInEffect(m_language))))
                visit(nullptr, true);
        } else if (call) {
            if (definitionOf(call))
                visit(definitionOf(call), false);
        } else if (const auto* variable = value->isLValue() ? rootVariable(value) : nullptr) {
            visit(variable, false);
        } else {
            for (const auto* child : value->children())
                forEachSource(dyn_cast_or_null<Expr>(child), visit);
        }
    }

    const LangOptions& m_language;
    bool m_alwaysContracts;
    std::set<const Decl*> m_products; // variables, and functions for what they return
    std::set<const Decl*> m_addends;
};

} // namespace

bool contractsAtStartOf(const FunctionDecl* function)
{
    const auto* body = cast<CompoundStmt>(function->getBody());
    const FPOptions usual(function->getLangOpts());
    return contracts(body->hasStoredFPFeatures() ? body->getStoredFPFeatures().applyOverrides(usual) : usual);
}

bool keepsContractionWhenInlined(const Source& source, const CallExpr* call)
{
    const auto* function = definitionOf(call);
    const auto* body = cast<CompoundStmt>(function->getBody());
    if (!findFloatArithmetic(body) && !findIn<CallExpr>(body, definitionOf))
        return true;
    const auto opening = source.text({source.rangeOf(body).begin, source.rangeOf(body->body_front()).begin});
    return opening.find("FP_CONTRACT") != std::string_view::npos
        || contractsAtStartOf(function) == contracts(call->getFPFeaturesInEffect(function->getLangOpts()));
}

std::optional<Remark> findInexactness(const Source& source, const FunctionDecl* kernel,
                                      const std::vector<const VarDecl*>& saved, const BuildOptions& options)
{
    for (const auto* flag : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"}) {
        for (const auto* function : options.has(flag) ? reachableFrom(kernel) : std::vector<const FunctionDecl*>{}) {
            if (const auto* arithmetic = findFloatArithmetic(function->getBody()))
                return Remark{source.lineOf(arithmetic),
                              fmt::format("{} lets the compiler reorder arithmetic across a cut", flag)};
        }
    }
    const ProductTracer tracer(kernel, options.has("-cl-mad-enable"));
    for (const auto* variable : saved) {
        if (tracer.holdsAddedProduct(variable)) {
            return Remark{source.lineOf(variable->getLocation()),
                          fmt::format("{} keeps a product across a cut, which the uncut kernel may fuse with a later "
                                      "addition; `#pragma OPENCL FP_CONTRACT OFF` rules that out",
                                      describe(variable))};
        }
    }
    return std::nullopt;
}

} // namespace leash::rewriter
