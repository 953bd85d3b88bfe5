#pragma once

#include "core/kernel/model/Analysis.h"

#include <set>

namespace leash::rewriter {

struct MacroUse {
    std::string name;
    SourceLine where;
    std::size_t tokens = 0; // that it expands to
};

/// Source in which the user's includes, conditions and macros are done with, so that everything has text to edit.
/// The device's own macros are left for the device's compiler, and #line directives keep the user's lines.
///
/// A loop's pragma becomes a comment after its keyword, `for /*hint unroll 4*/ (`, where it moves with the loop.
struct FlatSource {
    std::string text;
    std::set<std::string> macroQuestions;
    std::vector<Remark> errors;
    bool isTooLarge = false;
    bool hasLoops = false;
    MacroUse largestMacro;
};

FlatSource flatten(const ToolRequest& request);

/// The hint of the loop whose text this is, as a comment, or nothing.
std::string_view hintOf(std::string_view loopText);

/// Turns hints into pragmas again.
std::string withLoopPragmas(std::string text);

/// A directive, on a line of its own, that makes the next line `line`.
std::string lineDirective(const SourceLine& line);

} // namespace leash::rewriter
