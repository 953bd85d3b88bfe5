#include "core/kernel/rewriter/Inliner.h"

#include "core/base/Text.h"
#include "core/kernel/rewriter/Flatten.h"

#include <clang/AST/TypeLoc.h>

namespace leash::rewriter {
namespace {

constexpr std::size_t longestText = 4 << 20;

/// Where `*p[3]` begins in `const float *p[3]`.
std::size_t declaratorStart(const Source& source, const VarDecl* variable)
{
    auto start = source.rangeOf(variable->getLocation()).begin;
    for (auto part = variable->getTypeSourceInfo()->getTypeLoc(); part; part = part.getNextTypeLoc()) {
        if (part.getAs<PointerTypeLoc>() || part.getAs<ParenTypeLoc>())
            start = std::min(start, source.rangeOf(part.getLocalSourceRange().getBegin()).begin);
    }
    return start;
}

/// Flat source has a space before every token, so a keyword can be found as text.
std::vector<Edit> constRemovedFrom(const Source& source, TextRange range)
{
    constexpr std::string_view keyword = " const";
    std::vector<Edit> edits;
    const auto text = source.text(range);
    for (auto at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword, at + 1)) {
        const auto end = at + keyword.size();
        if (end == text.size() || std::isspace(static_cast<unsigned char>(text[end])))
            edits.push_back({{range.begin + at, range.begin + end}, ""});
    }
    return edits;
}

} // namespace

std::string inlineStops(const Source& source, const FunctionDecl* kernel, Costs& costs)
{
    Inliner::Output output{source, costs};
    Inliner(output, kernel).writeKernel();

    // The new kernel goes after the last helper, so that whatever an inlined one names has been declared.
    std::size_t place = 0;
    for (const auto* function : reachableFrom(kernel))
        place = std::max(place, source.rangeOf(function->getBody()).end);
    const auto body = source.rangeOf(kernel->getBody());
    return source.edited(
        source.whole(),
        {{body, ";" + lineDirective(source.lineOf(kernel->getEndLoc()))}, {{place, place}, output.text}});
}

Inliner::Inliner(Output& output, const FunctionDecl* function)
    : m_output(output)
    , m_source(output.source)
    , m_function(function)
    , m_names(output.source, function, output.serial)
{
}

void Inliner::writeKernel()
{
    const TextRange head{m_source.rangeOf(m_function->getBeginLoc()).begin,
                         m_source.rangeOf(m_function->getBody()).begin};
    write("{}{}", lineDirective(m_source.lineOf(m_function->getBeginLoc())), m_names.text(head));
    writeBlock(m_function->getBody(), {});
    write("{}", lineDirective(m_source.lineOf(m_function->getEndLoc())));
}

bool Inliner::hasStop(const Stmt* code, const FunctionDecl* owner)
{
    return findIn(code, [&](const Stmt* node) {
        if (const auto loop = Loop::of(node))
            return m_output.costs.isLong(*loop, owner);
        const auto* call = dyn_cast<CallExpr>(node);
        const auto* callee = call ? definitionOf(call) : nullptr;
        if (callee && !m_output.functionsWithStops.contains(callee))
            m_output.functionsWithStops[callee] = hasStop(callee->getBody(), callee);
        return callee ? m_output.functionsWithStops[callee] : isBarrier(node);
    });
}

std::string Inliner::freshName(std::string_view purpose)
{
    return fmt::format("leash_{}{}", purpose, ++m_output.serial);
}

void Inliner::writeStatement(const Stmt* statement, const Targets& targets)
{
    if (m_output.text.size() > longestText)
        m_source.refuse(statement->getBeginLoc(), "the kernel grows too large when its looping helpers are inlined");
    write("{}", lineDirective(m_source.lineOf(statement)));

    if (const auto* expression = dyn_cast<Expr>(statement)) {
        discard(expression);
    } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
        writeDeclarations(declarations);
    } else if (isa<CompoundStmt>(statement)) {
        writeBlock(statement, targets);
    } else if (const auto loop = Loop::of(statement)) {
        writeLoop(*loop, targets);
    } else if (const auto* branch = dyn_cast<IfStmt>(statement)) {
        write("if ({})", lower(branch->getCond()));
        writeBlock(branch->getThen(), targets);
        if (branch->getElse()) {
            write(" else");
            writeBlock(branch->getElse(), targets);
        }
    } else if (const auto* choice = dyn_cast<SwitchStmt>(statement)) {
        write("switch ({})", lower(choice->getCond()));
        writeBlock(choice->getBody(), {.onContinue = targets.onContinue});
    } else if (const auto* option = dyn_cast<SwitchCase>(statement)) {
        write("{};", m_names.text(m_source.rangeOf({option->getKeywordLoc(), option->getColonLoc()})));
        writeStatement(option->getSubStmt(), targets);
    } else if (const auto* label = dyn_cast<LabelStmt>(statement)) {
        write("{}:;", m_names.nameOf(label->getDecl()));
        writeStatement(label->getSubStmt(), targets);
    } else if (const auto* attributed = dyn_cast<AttributedStmt>(statement)) {
        writeStatement(attributed->getSubStmt(), targets);
    } else if (const auto* jump = dyn_cast<GotoStmt>(statement)) {
        write("goto {};", m_names.nameOf(jump->getLabel()));
    } else if (const auto* exit = dyn_cast<ReturnStmt>(statement)) {
        writeReturn(exit);
    } else if (isa<BreakStmt>(statement)) {
        write("{};", targets.onBreak.empty() ? "break" : "goto " + targets.onBreak);
    } else if (isa<ContinueStmt>(statement)) {
        write("{};", targets.onContinue.empty() ? "continue" : "goto " + targets.onContinue);
    } else if (!isa<NullStmt>(statement)) {
        m_source.refuse(statement->getBeginLoc(), "this kind of statement is not rewritten");
    }
}

void Inliner::writeBlock(const Stmt* body, const Targets& targets)
{
    write(" {{");
    if (const auto* block = dyn_cast<CompoundStmt>(body)) {
        auto previousEnd = m_source.rangeOf(block->getLBracLoc()).end;
        for (const auto* statement : block->body()) {
            const auto range = m_source.rangeOf(statement);
            writePragmasIn({previousEnd, range.begin});
            writeStatement(statement, targets);
            previousEnd = range.end;
        }
    } else {
        writeStatement(body, targets);
    }
    write(" }}");
}

void Inliner::writePragmasIn(TextRange gap)
{
    for (const auto line : split(m_source.text(gap), '\n')) {
        if (line.starts_with("#pragma"))
            write("\n{}\n", line);
    }
}

void Inliner::writeLoop(const Loop& loop, const Targets& targets)
{
    const auto hint = hintOf(m_source.text(m_source.rangeOf(loop.statement)));
    const auto head = lineDirective(m_source.lineOf(loop.statement));
    const auto textOf = [&](const Expr* part) { return part ? lower(part) : ""; };
    const bool testsLast = isa<DoStmt>(loop.statement);
    const auto& context = m_source.context();

    if (testsLast && constantValue(context, loop.condition) == 0) {
        const auto end = freshName("end");
        writeBlock(loop.body, {end, end});
        write("{}:;", end);
        return;
    }
    if (testsLast && !hasStop(loop.statement)) {
        write("do{}", hint);
        writeBlock(loop.body, {});
        write(" while ({});", textOf(loop.condition));
        return;
    }

    if (loop.init) {
        write("{{");
        writeStatement(loop.init, targets);
    }
    if (!testsLast && !hasStop(loop.condition) && !hasStop(loop.step)) {
        write("{}for{} (; {}; {})", head, hint, textOf(loop.condition), textOf(loop.step));
        writeBlock(loop.body, {});
    } else {
        const auto next = freshName("next");
        write("{}for (;;) {{", head);
        if (!testsLast && loop.condition)
            write("if (!({})) {{ break; }}", lower(loop.condition));
        writeBlock(loop.body, {.onContinue = next});
        write("{}:;", next);
        if (loop.step)
            discard(loop.step);
        if (testsLast)
            write("if (!({})) {{ break; }}", lower(loop.condition));
        write("}}");
    }
    if (loop.init)
        write("}}");
}

void Inliner::writeReturn(const ReturnStmt* exit)
{
    if (exit->getRetValue() && m_result.empty())
        discard(exit->getRetValue());
    else if (exit->getRetValue())
        write("{} = ({});", m_result, lower(exit->getRetValue()));

    if (exit != cast<CompoundStmt>(m_function->getBody())->body_back())
        write("{};", m_exit.empty() ? "return" : "goto " + m_exit);
}

void Inliner::writeDeclarations(const DeclStmt* declarations)
{
    const auto whole = m_source.rangeOf(declarations);
    const auto variables = variablesOf(declarations);
    const auto initialiserOf = [&](const VarDecl* variable) -> std::vector<Edit> {
        if (const auto* value = variable->getInit())
            return {{m_source.rangeOf(value), lower(value)}};
        return {};
    };

    // A statement that also defines a type cannot be repeated for each of its variables.
    if (variables.empty()
        || m_source.text({whole.begin, declaratorStart(m_source, variables[0])}).find('{') != std::string_view::npos) {
        if (variables.size() > 1 && hasStop(declarations))
            m_source.refuse(declarations->getBeginLoc(), "declare these variables one by one");
        write("{}", m_names.text(whole, variables.size() == 1 ? initialiserOf(variables[0]) : std::vector<Edit>{}));
        return;
    }

    const TextRange specifiers{whole.begin - 1, declaratorStart(m_source, variables.front())};
    auto begin = specifiers.end;
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const auto* variable = variables[i];
        const auto end = i + 1 == variables.size()
            ? whole.end - 1
            : m_source.text({0, declaratorStart(m_source, variables[i + 1])}).rfind(',');
        auto edits = initialiserOf(variable);

        // Restoring a variable assigns to it. A constant is declared again instead, and may size an array.
        if (isPrivate(variable)
            && !(variable->hasInit() && variable->getInit()->isConstantInitializer(m_source.context(), false))) {
            const auto name = m_source.rangeOf(variable->getLocation()).begin;
            const auto star = m_source.text({begin, name}).rfind('*');
            const auto qualifiers = star == std::string_view::npos ? specifiers : TextRange{begin + star, name};
            std::ranges::move(constRemovedFrom(m_source, qualifiers), std::back_inserter(edits));
        }
        write("{} {};", m_names.text(specifiers, edits), m_names.text({begin, end}, edits));
        begin = end + 1;
    }
}

} // namespace leash::rewriter
