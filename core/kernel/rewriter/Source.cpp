#include "core/kernel/rewriter/Source.h"

#include "core/base/Folders.h"
#include "core/kernel/model/Tokens.h"
#include "core/kernel/rewriter/ClangVersions.h"
#include "core/kernel/rewriter/Frontend.h"

#include <clang/Lex/Lexer.h>

namespace leash::rewriter {
namespace {

bool isKernelDefinition(const FunctionDecl* function)
{
    return hasKernelAttribute(function) && function->doesThisDeclarationHaveABody();
}

/// Past white space and directives.
std::size_t nextCodeIn(std::string_view text, std::size_t at)
{
    while ((at = std::min(text.find_first_not_of(" \n", at), text.size())) < text.size() && text[at] == '#')
        at += endOfLine(text.substr(at));
    return at;
}

int unclosedBracketsIn(std::string_view text)
{
    int count = 0;
    for (; !text.empty(); text.remove_prefix(firstToken(text).size()))
        count += (text[0] == '(') - (text[0] == ')');
    return count;
}

} // namespace

Source::Source(const ToolRequest& request, std::string text)
    : m_text(std::move(text))
    , m_diagnoses(std::make_unique<Diagnoses>())
{
    // Drivers' compilers are older than ours, and only warn of these.
    auto invocation =
        invocationFor(request, m_text,
                      {"-finclude-default-header", "-fdeclare-opencl-builtins", "-isystem", folders::data() / "clang",
                       "-w", "-Wno-int-conversion", "-Wno-implicit-int", "-Wno-incompatible-pointer-types"});
    m_unit = parseUnit(invocation, *m_diagnoses);
    if (!m_unit)
        throw Refusal({.text = "Clang could not be set up with these build options"});
}

Source::Source(Source&&) noexcept = default;
Source::~Source() = default;

ASTContext& Source::context() const
{
    return m_unit->getASTContext();
}

std::vector<const FunctionDecl*> Source::functions() const
{
    std::vector<const FunctionDecl*> found;
    for (const auto* declaration : context().getTranslationUnitDecl()->decls()) {
        const auto* function = dyn_cast<FunctionDecl>(declaration);
        if (function && !function->isImplicit() && tryRangeOf(function->getLocation()))
            found.push_back(function);
    }
    return found;
}

std::vector<const FunctionDecl*> Source::kernels() const
{
    auto found = functions();
    std::erase_if(found, [](const FunctionDecl* function) { return !isKernelDefinition(function); });
    return found;
}

const FunctionDecl* Source::kernel(std::string_view name) const
{
    for (const auto* declaration : context().getTranslationUnitDecl()->decls()) {
        const auto* function = dyn_cast<FunctionDecl>(declaration);
        if (function && isKernelDefinition(function) && function->getName() == StringRef(name))
            return function;
    }
    return nullptr;
}

SourceLine Source::lineOf(SourceLocation location) const
{
    return lineAt(m_unit->getSourceManager(), location);
}

SourceLine Source::lineAtOffset(std::size_t offset) const
{
    const auto& sources = m_unit->getSourceManager();
    return lineOf(sources.getLocForStartOfFile(sources.getMainFileID()).getLocWithOffset(static_cast<int>(offset)));
}

void Source::refuse(SourceLocation location, std::string reason) const
{
    throw Refusal({lineOf(location), std::move(reason)});
}

std::optional<TextRange> Source::tryRangeOf(SourceRange tokens) const
{
    if (tokens.isInvalid())
        return std::nullopt;
    const auto& sources = m_unit->getSourceManager();
    const auto range = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(tokens), sources, m_unit->getLangOpts());
    if (range.isInvalid() || !sources.isWrittenInMainFile(range.getBegin()))
        return std::nullopt;
    return TextRange{sources.getFileOffset(range.getBegin()), sources.getFileOffset(range.getEnd())};
}

TextRange Source::rangeOf(SourceRange tokens) const
{
    if (const auto range = tryRangeOf(tokens))
        return *range;
    refuse(tokens.getBegin(), "this code comes from inside a built-in macro");
}

/// Clang ends a vector literal of one operand, and all that ends in one, before its last bracket: `(float4)(x`.
TextRange Source::rangeOf(const Stmt* statement) const
{
    auto range = rangeOf(statement->getSourceRange());
    const auto isBeforeBracket = [&] { return m_text[nextCodeIn(m_text, range.end)] == ')'; };
    while (isBeforeBracket() && unclosedBracketsIn(text(range)) > 0)
        range.end = nextCodeIn(m_text, range.end) + 1;
    return range;
}

std::string Source::edited(TextRange range, std::vector<Edit> edits) const
{
    std::erase_if(edits,
                  [&](const Edit& edit) { return edit.range.begin < range.begin || edit.range.end > range.end; });
    // At one place: insertions, in the order given, and then the longest replacement.
    std::ranges::stable_sort(edits, {}, [](const Edit& edit) {
        return std::tuple(edit.range.begin, edit.range.end != edit.range.begin, ~edit.range.end);
    });

    std::string result;
    auto at = range.begin;
    for (const auto& edit : edits) {
        if (edit.range.begin < at)
            continue;
        result += text({at, edit.range.begin});
        result += edit.text;
        at = edit.range.end;
    }
    return result += text({at, range.end});
}

std::vector<Edit> Source::editsBelow(const Stmt* root, const Replacer& replacer) const
{
    std::vector<Edit> edits;
    for (const auto* child : root->children()) {
        if (!child)
            continue;
        if (auto replacement = replacer(child))
            edits.push_back({rangeOf(child), std::move(*replacement)});
        else
            std::ranges::move(editsBelow(child, replacer), std::back_inserter(edits));
    }
    return edits;
}

Edit Source::parametersAdded(const FunctionDecl* function, std::string_view parameters) const
{
    const auto type = function->getFunctionTypeLoc();
    if (!type)
        refuse(function->getLocation(), "this function is declared through a typedef");
    const auto close = rangeOf(type.getRParenLoc()).begin;
    if (function->param_empty())
        return {{rangeOf(type.getLParenLoc()).end, close}, std::string(parameters)};
    return {{close, close}, fmt::format(", {}", parameters)};
}

} // namespace leash::rewriter
