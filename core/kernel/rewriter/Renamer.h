#pragma once

#include "core/kernel/rewriter/Source.h"

namespace leash::rewriter {

/// One copy of a function's text, in which every variable has a name that nothing else in the kernel has.
class Renamer {
public:
    /// `serial` is the source of fresh numbers that all copies share.
    Renamer(const Source& source, const FunctionDecl* function, unsigned& serial);

    const std::string& nameOf(const Decl* variableOrLabel) const { return m_names.at(variableOrLabel); }
    void substitute(const Decl* parameter, std::string text) { m_names[parameter] = std::move(text); }

    std::string text(TextRange range, std::vector<Edit> edits = {}) const;
    std::string text(const Stmt* node) const { return text(m_source.rangeOf(node)); }

private:
    const Source& m_source;
    std::map<const Decl*, std::string> m_names;
    std::multimap<std::size_t, std::pair<std::size_t, const Decl*>> m_mentions; // begin → end, and what is meant
};

/// How a message names a variable of renamed text: "'sum'", or "a value" for one of the rewriter's own.
std::string describe(const VarDecl* variable);

} // namespace leash::rewriter
