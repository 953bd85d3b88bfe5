#pragma once

#include "core/kernel/model/Analysis.h"
#include "core/kernel/rewriter/CutPlan.h"
#include "core/kernel/rewriter/PointerOrigins.h"
#include "core/kernel/rewriter/Source.h"

namespace leash::rewriter {

/// The code that turns a pointer into an offset from its object, and back. A variable that can point into several
/// objects gets a tag, which every assignment keeps up to date.
class PointerKeeper {
public:
    /// Refuses pointers whose object cannot be known.
    PointerKeeper(const Source& source, const FunctionDecl* kernel, const CutPlan& plan, const Variables& variables);

    /// The tags, and a copy of each pointer argument as it was passed.
    std::string declarations(TwinTarget target) const;

    /// What must be evaluated just before an expression, such as "tag = 2, "; usually nothing.
    std::string_view tagUpdatesAt(const Stmt* node) const;

    /// The holder's tag, if it has one.
    std::optional<std::string> tagOf(const Decl* holder) const;

    /// Expressions for a pointer of this holder and type. Objects that are not visible cannot be what it points to.
    std::string offsetOf(const std::string& pointer, const Decl* holder, QualType type,
                         const std::vector<const VarDecl*>& visible) const;
    std::string pointerAt(const std::string& offset, const Decl* holder, QualType type,
                          const std::vector<const VarDecl*>& visible) const;

    /// Whether every object that the pointers in a variable can point into is visible.
    bool canRestore(const VarDecl* variable, const std::vector<const VarDecl*>& visible) const;

private:
    void forEachHolder(const Decl* holder, QualType type, const std::function<void(const Decl*)>& visit) const;
    void require(const Decl* holder, const VarDecl* saved);
    void tagAssignments(const VarDecl* variable, const VarDecl* saved);
    [[noreturn]] void refuse(const VarDecl* saved) const;
    std::size_t numberOf(const PointerOrigins::Object& object);
    std::string baseOf(const Decl* holder, QualType type, const std::vector<const VarDecl*>& visible) const;

    const Source& m_source;
    const FunctionDecl* m_kernel;
    const Variables& m_variables;
    PointerOrigins m_origins;
    std::vector<PointerOrigins::Object> m_objects;
    std::vector<const VarDecl*> m_tagged;
    std::map<const Stmt*, std::string> m_tagUpdates;
};

} // namespace leash::rewriter
