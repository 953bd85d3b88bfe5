#pragma once

#include "core/kernel/checker/Cell.h"
#include "core/kernel/model/Finding.h"
#include "core/kernel/rewriter/Source.h"

namespace leash::checker {

/// Keeps one instance of each cause: the surest, then the earliest in the source, then that of the lowest work-item.
class Findings {
public:
    struct Instance {
        std::string_view id;
        std::uint64_t cause = 0;
        bool isError = false;
        SourceLocation where;
        std::uint64_t item = 0;
    };

    explicit Findings(const Source& source)
        : m_source(source)
    {
    }

    /// `describe` is called only if the instance is kept.
    void add(const Instance& instance, llvm::function_ref<std::string()> describe);
    bool has(std::string_view id) const;

    std::vector<Finding> list() const;

    /// For messages: "line 7", and an expression's text.
    std::string lineOf(const Stmt* statement) const;
    std::string quote(const Expr* expression) const;

private:
    const Source& m_source;
    std::map<std::pair<std::string_view, std::uint64_t>, std::pair<Instance, std::string>> m_kept;
};

} // namespace leash::checker
