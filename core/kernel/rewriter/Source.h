#pragma once

#include "core/kernel/model/Analysis.h"
#include "core/kernel/rewriter/Clang.h"

namespace clang {
class ASTUnit;
}

namespace leash::rewriter {

class Diagnoses;

/// Thrown where a kernel cannot be rewritten exactly.
struct Refusal : std::exception {
    explicit Refusal(Remark why)
        : remark(std::move(why))
    {
    }

    Remark remark;
};

/// Offsets into a source's text.
struct TextRange {
    std::size_t begin = 0;
    std::size_t end = 0;
};

struct Edit {
    TextRange range;
    std::string text;
};

/// Flat source text with its syntax tree. Each pass of the rewriter reads one and writes the text of the next.
class Source {
public:
    /// A node's new text, or nothing to keep the node and look inside it.
    using Replacer = std::function<std::optional<std::string>(const Stmt*)>;

    Source(const ToolRequest& request, std::string text);
    Source(Source&&) noexcept;
    ~Source();

    const Diagnoses& diagnoses() const { return *m_diagnoses; }
    ASTContext& context() const;

    /// Every declaration of a function that the source makes, and the definitions of its kernels.
    std::vector<const FunctionDecl*> functions() const;
    std::vector<const FunctionDecl*> kernels() const;
    const FunctionDecl* kernel(std::string_view name) const;

    SourceLine lineOf(SourceLocation location) const;
    SourceLine lineOf(const Stmt* statement) const { return lineOf(statement->getBeginLoc()); }
    SourceLine lineAtOffset(std::size_t offset) const;
    [[noreturn]] void refuse(SourceLocation location, std::string reason) const;

    /// Nothing for what lies in the body of one of OpenCL's own macros.
    std::optional<TextRange> tryRangeOf(SourceRange tokens) const;
    TextRange rangeOf(SourceRange tokens) const;
    TextRange rangeOf(const Stmt* statement) const;
    TextRange whole() const { return {0, m_text.size()}; }

    std::string_view text(TextRange range) const
    {
        return std::string_view(m_text).substr(range.begin, range.end - range.begin);
    }

    /// The text of `range` with those edits that lie inside it. Of nested edits the outer one counts.
    std::string edited(TextRange range, std::vector<Edit> edits) const;

    /// The edits that `replacer` makes to the nodes below `root`.
    std::vector<Edit> editsBelow(const Stmt* root, const Replacer& replacer) const;

    /// The edit that adds `parameters` to the end of a declaration's own.
    Edit parametersAdded(const FunctionDecl* function, std::string_view parameters) const;

private:
    std::string m_text;
    std::unique_ptr<Diagnoses> m_diagnoses;
    std::unique_ptr<ASTUnit> m_unit;
};

} // namespace leash::rewriter
