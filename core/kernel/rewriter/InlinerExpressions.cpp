#include "core/kernel/rewriter/Flatten.h"
#include "core/kernel/rewriter/Inliner.h"
#include "core/kernel/rewriter/Rounding.h"
#include "core/kernel/rewriter/Types.h"

namespace leash::rewriter {
namespace {

const std::string nothing = "((void)0)";

/// Whether a node only combines its operands, or works out an address from them, and always evaluates them all.
bool onlyCombines(const Expr* node)
{
    if (const auto* binary = dyn_cast<BinaryOperator>(node))
        return !binary->isAssignmentOp() && !binary->isLogicalOp() && !binary->isCommaOp();
    if (const auto* loaded = loadedBy(node))
        return isa<CompoundLiteralExpr>(loaded);
    return !targetOf(node)
        && isa<ParenExpr, CastExpr, UnaryOperator, ArraySubscriptExpr, MemberExpr, ExtVectorElementExpr, InitListExpr,
               CompoundLiteralExpr, AsTypeExpr>(node);
}

} // namespace

std::string Inliner::lower(const Expr* expression)
{
    forEach<StmtExpr>(expression, [&](const StmtExpr* block) {
        if (hasStop(block) || findAny<ReturnStmt, GotoStmt, LabelStmt>(block) || ownBreak(block) || ownContinue(block))
            m_source.refuse(block->getBeginLoc(), "a statement expression with a long loop or a jump is not rewritten");
    });
    if (!hasStop(expression))
        return m_names.text(expression);

    const auto* binary = dyn_cast<BinaryOperator>(expression);
    const auto* choice = dyn_cast<ConditionalOperator>(expression);
    const auto* call = dyn_cast<CallExpr>(expression);
    if (binary && binary->isCommaOp()) {
        discard(binary->getLHS());
        return fmt::format("({})", lower(binary->getRHS()));
    }
    // On vectors, these operators evaluate all of their operands.
    if (binary && binary->isLogicalOp() && !binary->getType()->isVectorType() && hasStop(binary->getRHS()))
        return lowerLogical(binary);
    if (choice && !choice->getCond()->getType()->isVectorType()
        && (hasStop(choice->getLHS()) || hasStop(choice->getRHS())))
        return lowerChoice(choice);
    if (call && definitionOf(call) && hasStop(definitionOf(call)->getBody(), definitionOf(call)))
        return lowerCall(call);
    if (isa<BinaryConditionalOperator, GenericSelectionExpr, ChooseExpr>(expression))
        m_source.refuse(expression->getBeginLoc(), "a long loop inside this kind of expression is not rewritten");
    if (!isBarrier(expression))
        return lowerOperands(expression);
    write("{};", lowerOperands(expression));
    return nothing;
}

/// C leaves the order of operands open, but every driver takes Clang's, and programs have come to rely on it.
std::string Inliner::lowerOperands(const Expr* expression)
{
    auto operands = operandsOf(expression);
    if (isa<BinaryOperator>(expression) && targetOf(expression) && !expression->getType()->isRecordType())
        std::ranges::reverse(operands);
    while (!operands.empty() && !hasStop(operands.back()))
        operands.pop_back();

    std::vector<Edit> edits;
    edits.reserve(operands.size());
    for (const auto* operand : operands)
        edits.push_back({m_source.rangeOf(operand), operand == operands.back() ? lower(operand) : freeze(operand)});
    return m_names.text(m_source.rangeOf(expression), edits);
}

std::string Inliner::lowerLogical(const BinaryOperator* logical)
{
    auto result = freshName("truth");
    write("int {} = !!({});", result, lower(logical->getLHS()));
    write("if ({}{}) {{", logical->getOpcode() == BO_LOr ? "!" : "", result);
    write("{} = !!({}); }}", result, lower(logical->getRHS()));
    return result;
}

std::string Inliner::lowerChoice(const ConditionalOperator* choice)
{
    auto result = choice->getType()->isVoidType() ? nothing : freshName("choice");
    const auto writeArm = [&](const Expr* arm) {
        write("{{");
        result == nothing ? discard(arm) : write("{} = ({});", result, lower(arm));
        write("}}");
    };
    if (result != nothing)
        write("{};", declare(choice->getType(), result, choice->getBeginLoc()));
    write("if ({})", lower(choice->getCond()));
    writeArm(choice->getTrueExpr());
    write(" else ");
    writeArm(choice->getFalseExpr());
    return result;
}

std::string Inliner::lowerCall(const CallExpr* call)
{
    const auto* function = definitionOf(call);
    if (!keepsContractionWhenInlined(m_source, call))
        m_source.refuse(call->getBeginLoc(), "FP_CONTRACT differs between this call and the function that it calls");

    Inliner callee(m_output, function);
    callee.m_exit = freshName("exit");
    if (!function->getReturnType()->isVoidType()) {
        callee.m_result = freshName("result");
        write("{};", declare(function->getReturnType(), callee.m_result, call->getBeginLoc()));
    }

    // The parameters are declared in the caller's block: an argument may leave a temporary object that they point to.
    for (const auto [parameter, argument] : llvm::zip(function->parameters(), call->arguments())) {
        if (parameter->getType()->isImageType() || parameter->getType()->isSamplerT()) {
            callee.m_names.substitute(parameter, fmt::format("({})", lower(argument)));
            continue;
        }
        const auto name = parameter->getIdentifier() ? callee.m_names.nameOf(parameter) : freshName("unused");
        write("{} = ({});", declare(parameter->getType(), name, parameter->getLocation()), lower(argument));
    }
    callee.writeBlock(function->getBody(), {});
    write("{}:;{}", callee.m_exit, lineDirective(m_source.lineOf(call)));
    return callee.m_result.empty() ? nothing : callee.m_result;
}

void Inliner::discard(const Expr* expression)
{
    if (const auto rest = lower(expression); rest != nothing)
        write("{};", rest);
}

std::string Inliner::freeze(const Expr* expression)
{
    const auto& variables = m_output.costs.variablesIn(m_function);
    if (variables.isRepeatable(expression, [&](const VarDecl* variable) { return !variables.escapes(variable); }))
        return m_names.text(expression);

    // Arithmetic stays where it is, so that a product still meets the addition that it may be fused with.
    if (onlyCombines(expression)) {
        std::vector<Edit> edits;
        for (const auto* operand : operandsOf(expression))
            edits.push_back({m_source.rangeOf(operand), freeze(operand)});
        return m_names.text(m_source.rangeOf(expression), edits);
    }
    auto name = freshName("operand");
    write("{} = ({});", declare(expression->getType(), name, expression->getBeginLoc()), lower(expression));
    return name;
}

/// The nearest expressions below that have text of their own.
std::vector<const Expr*> Inliner::operandsOf(const Stmt* expression) const
{
    std::vector<const Expr*> operands;
    for (const auto* child : expression->children()) {
        if (child && isa<Expr>(child) && m_source.tryRangeOf(child->getSourceRange()))
            operands.push_back(cast<Expr>(child));
        else if (child)
            std::ranges::copy(operandsOf(child), std::back_inserter(operands));
    }
    return operands;
}

std::string Inliner::declare(QualType type, const std::string& name, SourceLocation where) const
{
    if (auto declaration = declarationOf(m_source.context(), type, name))
        return std::move(*declaration);
    m_source.refuse(where, fmt::format("a value of type '{}' cannot be kept across a cut", type.getAsString()));
}

} // namespace leash::rewriter
