#include "core/rewrite/Linker.h"

#include "core/base/Text.h"
#include "core/rewrite/Flatten.h"
#include "core/rewrite/Source.h"

namespace leash::rewrite {
namespace {

/// Where each of the source's outermost declarations ends, and then where its text does.
std::set<std::size_t> declarationEnds(const Source& source)
{
    std::set<std::size_t> ends{source.whole().end};
    for (const auto* declaration : source.context().getTranslationUnitDecl()->decls()) {
        const auto last = source.tryRangeOf(declaration->getEndLoc());
        if (!last || declaration->isImplicit())
            continue;
        const auto* function = dyn_cast<FunctionDecl>(declaration);
        if (function && function->doesThisDeclarationHaveABody())
            ends.insert(last->end);
        else if (const auto semicolon = source.text(source.whole()).find(';', last->end);
                 semicolon != std::string_view::npos)
            ends.insert(semicolon + 1);
    }
    return ends;
}

} // namespace

std::string linkedSource(const ToolRequest& request)
{
    std::string linked;
    std::set<std::string> known;
    for (const auto& text : request.linkedSources) {
        auto unit = request;
        unit.source = text;
        const Source source(unit, flatten(unit).text);

        std::string contraction; // the same words round differently under another of these pragmas
        std::size_t start = 0;
        for (const auto end : declarationEnds(source)) {
            const auto declaration = source.text({std::exchange(start, end), end});
            std::string words;
            std::string directives;
            for (const auto line : split(declaration, '\n')) {
                (line.starts_with('#') ? directives : words) += line;
                directives += '\n';
                if (line.starts_with("#pragma") && line.find("FP_CONTRACT") != std::string_view::npos)
                    contraction = line;
            }
            directives.pop_back();
            linked += known.insert(contraction + words).second ? declaration : directives;
        }
        linked += contraction.empty() ? "\n" : "\n#pragma OPENCL FP_CONTRACT DEFAULT\n";
    }
    return withLoopPragmas(linked);
}

} // namespace leash::rewrite
