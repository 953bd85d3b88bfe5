#include "core/kernel/rewriter/Outline.h"

#include "core/kernel/model/Tokens.h"

namespace leash::rewriter {
namespace {

/// Just past the first semicolon, from `at` on, that is outside braces.
std::size_t endOfStatement(std::string_view text, std::size_t at)
{
    for (int depth = 0; at < text.size();) {
        const auto token = firstToken(text.substr(at));
        at += token.size();
        depth += (token == "{") - (token == "}");
        if (token == ";" && depth == 0)
            break;
    }
    return at;
}

} // namespace

std::vector<Section> outlineOf(const Source& source)
{
    struct Placed {
        std::size_t at;
        const Decl* declaration;
    };
    std::vector<Placed> placed;
    std::map<std::size_t, std::size_t> bodyEnds; // by the place of the function's name
    for (const auto* declaration : source.context().getTranslationUnitDecl()->decls()) {
        const auto name = declaration->isImplicit() ? std::nullopt : source.tryRangeOf(declaration->getLocation());
        if (!name)
            continue;
        placed.push_back({name->begin, declaration});
        if (const auto* function = dyn_cast<FunctionDecl>(declaration);
            function && function->doesThisDeclarationHaveABody())
            bodyEnds[name->begin] = source.rangeOf(function->getBody()).end;
    }
    std::ranges::stable_sort(placed, {}, &Placed::at);

    const auto text = source.text(source.whole());
    std::vector<Section> sections;
    auto next = placed.begin();
    for (std::size_t begin = 0; next != placed.end(); begin = sections.back().range.end) {
        const auto function = bodyEnds.lower_bound(begin);
        const auto limit = function == bodyEnds.end() ? text.size() : function->first;
        const auto end = endOfStatement(text.substr(0, limit), begin);
        const bool isFunction = function != bodyEnds.end() && end == limit;
        sections.push_back({{begin, isFunction ? function->second : end}});
        for (; next != placed.end() && next->at < sections.back().range.end; ++next)
            sections.back().declarations.push_back(next->declaration);
    }
    sections.push_back({{sections.empty() ? 0 : sections.back().range.end, text.size()}});
    return sections;
}

} // namespace leash::rewriter
