#include "core/kernel/rewriter/Pruner.h"

#include "core/base/Text.h"
#include "core/kernel/model/Tokens.h"
#include "core/kernel/rewriter/Flatten.h"
#include "core/kernel/rewriter/Outline.h"
#include "core/kernel/rewriter/Syntax.h"

namespace leash::rewriter {
namespace {

/// Tags and enumerators inside a struct belong to the file's scope too.
void forEachName(const Decl* declaration, const std::function<void(std::string_view)>& visit)
{
    if (const auto* named = dyn_cast<NamedDecl>(declaration); named && named->getIdentifier() && !isa<FieldDecl>(named))
        visit(named->getName());
    if (const auto* tag = dyn_cast<TagDecl>(declaration)) {
        for (const auto* member : tag->decls())
            forEachName(member, visit);
    }
}

/// Those that still hold after a section: all that come before its code, and a few from inside it.
std::string lastingPragmasIn(std::string_view section)
{
    std::string pragmas;
    bool isInCode = false;
    for (const auto line : split(section, '\n')) {
        const bool outlivesBlock = line.starts_with("#pragma OPENCL EXTENSION") || line.starts_with("#pragma pack");
        if (outlivesBlock || (!isInCode && line.starts_with("#pragma")))
            pragmas += fmt::format("\n{}\n", line);
        isInCode |= !line.starts_with('#') && !trimmed(line).empty();
    }
    return pragmas;
}

/// Goes by spelling, since a name can be needed where the syntax tree does not show it, as in an attribute. A variable
/// that merely shares a function's name brings in that function's prototype, and not its body.
class Pruner {
public:
    Pruner(const Source& source, const FunctionDecl* kernel)
        : m_source(source)
        , m_sections(outlineOf(source))
    {
        const auto reachable = reachableFrom(kernel);
        m_reachable.insert(reachable.begin(), reachable.end());
        for (const auto& section : m_sections) {
            for (const auto* declaration : section.declarations)
                forEachName(declaration, [&](std::string_view name) { m_unasked[name].push_back(&section); });
        }
        for (ask(kernel->getName()); !m_unread.empty();) {
            auto text = m_source.text(neededPartOf(*m_unread.pop_back_val()));
            for (; !text.empty(); text.remove_prefix(firstToken(text).size()))
                ask(firstToken(text));
        }
    }

    std::string text() const
    {
        std::string text;
        std::size_t written = 0;
        for (const auto& section : m_sections) {
            if (!m_needed.contains(&section)) {
                text += lastingPragmasIn(m_source.text(section.range));
                continue;
            }
            const auto part = neededPartOf(section);
            if (std::exchange(written, part.end) != part.begin)
                text += lineDirective(m_source.lineAtOffset(part.begin));
            text += m_source.text(part);
            if (part.end != section.range.end)
                text += ';' + lastingPragmasIn(m_source.text({part.end, section.range.end}));
        }
        return text + '\n';
    }

private:
    void ask(std::string_view name)
    {
        const auto declared = m_unasked.extract(name);
        if (!declared)
            return;
        for (const auto* section : declared.mapped()) {
            if (m_needed.insert(section).second)
                m_unread.push_back(section);
        }
    }

    TextRange neededPartOf(const Section& section) const
    {
        for (const auto* declaration : section.declarations) {
            const auto* function = dyn_cast<FunctionDecl>(declaration);
            if (function && function->doesThisDeclarationHaveABody() && !m_reachable.contains(function))
                return {section.range.begin, m_source.rangeOf(function->getBody()).begin};
        }
        return section.range;
    }

    const Source& m_source;
    std::vector<Section> m_sections;
    std::set<const FunctionDecl*> m_reachable;
    std::map<std::string_view, std::vector<const Section*>> m_unasked; // by the names that they declare
    std::set<const Section*> m_needed;
    SmallVector<const Section*> m_unread;
};

} // namespace

std::string prunedFor(const Source& source, const FunctionDecl* kernel)
{
    return Pruner(source, kernel).text();
}

} // namespace leash::rewriter
