#pragma once

#include "core/kernel/rewriter/Costs.h"
#include "core/kernel/rewriter/Renamer.h"

namespace leash::rewriter {

/// Rewrites a kernel so that everything at which it may have to stop, long loops and barriers, is a statement of its
/// own body. Around those statements the result is in a normal form:
/// - every variable has a name of its own, a declaration of its own, and no `const` unless it is a constant;
/// - every body and branch is a block, and every label has an empty statement;
/// - every loop is `for (; condition; step)`, with nothing to stop at in its head.
std::string inlineStops(const Source& source, const FunctionDecl* kernel, Costs& costs);

/// Writes one copy of a function in normal form. Inliner.cpp has the statements and InlinerExpressions.cpp the rest.
class Inliner {
public:
    struct Output {
        const Source& source;
        Costs& costs;
        std::string text;
        unsigned serial = 0;
        std::map<const FunctionDecl*, bool> functionsWithStops;
    };

    Inliner(Output& output, const FunctionDecl* function);

    void writeKernel();

private:
    /// Where jumps go that can no longer be written as they were.
    struct Targets {
        std::string onBreak;
        std::string onContinue;
    };

    bool hasStop(const Stmt* code, const FunctionDecl* owner);
    bool hasStop(const Stmt* code) { return hasStop(code, m_function); }
    std::string freshName(std::string_view purpose);

    template <class... Args>
    void write(fmt::format_string<Args...> format, Args&&... args)
    {
        fmt::format_to(std::back_inserter(m_output.text), format, std::forward<Args>(args)...);
    }

    void writeStatement(const Stmt* statement, const Targets& targets);
    void writeBlock(const Stmt* body, const Targets& targets);
    void writeLoop(const Loop& loop, const Targets& targets);
    void writeReturn(const ReturnStmt* exit);
    void writeDeclarations(const DeclStmt* declarations);
    void writePragmasIn(TextRange gap);

    /// Writes the statements that an expression's stops turn into, and returns what is left of it.
    std::string lower(const Expr* expression);
    std::string lowerOperands(const Expr* expression);
    std::string lowerLogical(const BinaryOperator* logical);
    std::string lowerChoice(const ConditionalOperator* choice);
    std::string lowerCall(const CallExpr* call);
    void discard(const Expr* expression);

    /// As lower(), for an operand that comes before a stop: what is left no longer depends on when it is evaluated.
    std::string freeze(const Expr* expression);
    std::vector<const Expr*> operandsOf(const Stmt* expression) const;
    std::string declare(QualType type, const std::string& name, SourceLocation where) const;

    Output& m_output;
    const Source& m_source;
    const FunctionDecl* m_function;
    Renamer m_names;
    std::string m_result; // the variable and the label that stand for `return` in a copy of a helper
    std::string m_exit;
};

} // namespace leash::rewriter
