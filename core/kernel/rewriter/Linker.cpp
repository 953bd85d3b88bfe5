#include "core/kernel/rewriter/Linker.h"

#include "core/base/Text.h"
#include "core/kernel/rewriter/Flatten.h"
#include "core/kernel/rewriter/Outline.h"

namespace leash::rewriter {

std::string linkedSource(const ToolRequest& request)
{
    std::string linked;
    std::set<std::string> known;
    for (const auto& text : request.linkedSources) {
        auto unit = request;
        unit.source = text;
        const Source source(unit, flatten(unit).text);

        std::string contraction; // the same words round differently under another of these pragmas
        for (const auto& section : outlineOf(source)) {
            const auto declaration = source.text(section.range);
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

} // namespace leash::rewriter
