#include "core/kernel/rewriter/Renamer.h"

#include <clang/AST/RecursiveASTVisitor.h>

namespace leash::rewriter {
namespace {

/// Unlike a walk over statements, this also reaches names inside types, as in `float a[N]`.
struct MentionFinder : RecursiveASTVisitor<MentionFinder> {
    std::vector<const NamedDecl*> declared;
    std::vector<std::pair<SourceLocation, const Decl*>> mentions;
    std::vector<SourceLocation> functionNames;

    // Clang finds these by name.
    // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)
    bool VisitNamedDecl(NamedDecl* declaration)
    {
        if (declaration->getIdentifier() && !isa<FieldDecl, FunctionDecl>(declaration))
            declared.push_back(declaration);
        return mention(declaration->getLocation(), declaration);
    }
    bool VisitLabelStmt(LabelStmt* label) { return VisitNamedDecl(label->getDecl()); }
    bool VisitDeclRefExpr(DeclRefExpr* use) { return mention(use->getLocation(), use->getDecl()); }
    bool VisitPredefinedExpr(PredefinedExpr* name)
    {
        functionNames.push_back(name->getLocation());
        return true;
    }
    // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

    bool mention(SourceLocation location, const Decl* declaration)
    {
        mentions.emplace_back(location, declaration);
        return true;
    }
};

} // namespace

Renamer::Renamer(const Source& source, const FunctionDecl* function, unsigned& serial)
    : m_source(source)
{
    MentionFinder finder;
    for (auto* parameter : function->parameters())
        finder.TraverseDecl(parameter);
    finder.TraverseStmt(function->getBody());

    for (const auto* declaration : finder.declared) {
        if (isa<VarDecl, LabelDecl>(declaration))
            m_names[declaration] = fmt::format("leash_{}_{}", ++serial, declaration->getNameAsString());
        else if (!source.context().getTranslationUnitDecl()->lookup(declaration->getDeclName()).empty())
            source.refuse(
                declaration->getLocation(),
                fmt::format("'{}' hides a name that a helper function may need", declaration->getNameAsString()));
    }
    m_names[function] = fmt::format("\"{}\"", function->getNameAsString());
    for (const auto location : finder.functionNames)
        finder.mention(location, function);

    for (const auto& [location, declaration] : finder.mentions) {
        if (const auto range = source.tryRangeOf(location); range && m_names.contains(declaration))
            m_mentions.insert({range->begin, {range->end, declaration}});
    }
}

std::string Renamer::text(TextRange range, std::vector<Edit> edits) const
{
    for (auto it = m_mentions.lower_bound(range.begin); it != m_mentions.lower_bound(range.end); ++it)
        edits.push_back({{it->first, it->second.first}, nameOf(it->second.second)});
    return m_source.edited(range, std::move(edits));
}

std::string describe(const VarDecl* variable)
{
    const auto name = variable->getName().split('_').second.split('_').second;
    return name.empty() ? "a value" : fmt::format("'{}'", name.str());
}

} // namespace leash::rewriter
