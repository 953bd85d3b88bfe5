#pragma once

#include "core/kernel/checker/Findings.h"
#include "core/kernel/checker/Object.h"
#include "core/kernel/checker/Walk.h"

namespace leash::checker {

/// Follows values that could be anything: those read before they were set, the results of functions that end
/// without a `return`, and integers divided by zero.
///
/// Correct kernels make such values and drop them, as in the spare lane of a vector or in a work-item beyond the data.
/// So each place that makes one gets a mark of its own, and is blamed once a value with that mark matters.
class UndefinedValues {
public:
    enum class Use {
        Branch,
        Address,
        Update, // by an atomic operation
        Result,
        PartOfResult,
        Shared, // with other work-items, beyond where it can be followed
    };

    UndefinedValues(const Geometry& geometry, Findings& findings)
        : m_geometry(geometry)
        , m_findings(findings)
    {
    }

    void begin(const WorkItem& item) { m_item = item; }

    /// The marks for the values. There are none once too many places have asked.
    Marks ofUnsetRead(const Expr* site, const Object::Description& object, const Cell& address);
    Marks ofMissingReturn(const CallExpr* call);
    Marks ofDivision(const WalkPosition& moment, bool mayBeDropped);

    void use(const WalkPosition& moment, Marks marks, Use how);

    /// Of a value that is written to a buffer or an image, or is printed.
    void useAsResult(const WalkPosition& moment, llvm::ArrayRef<Cell> value);

private:
    struct Origin {
        const Expr* site = nullptr;
        WorkItem item;
        const Object::Description* object = nullptr; // null for a call or a division
        Cell address;
    };

    Marks markFor(const Origin& origin, Marks among);
    void report(const Origin& origin, bool isError, llvm::function_ref<std::string()> consequence);
    std::string describeRead(const Origin& origin, const std::string& consequence) const;

    const Geometry& m_geometry;
    Findings& m_findings;
    WorkItem m_item;
    std::array<Origin, std::numeric_limits<Marks>::digits> m_origins; // by the position of their mark
};

} // namespace leash::checker
