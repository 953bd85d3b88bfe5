#pragma once

#include "core/kernel/checker/Findings.h"
#include "core/kernel/checker/Walk.h"

namespace leash::checker {

/// Does a walk's arithmetic, and finds where it overflows or loses precision.
class NumberWatch {
public:
    /// What something is added to.
    struct Total {
        const Expr* target = nullptr;
        const Expr* addend = nullptr; // null for an increment
        Cell address;
        Scalar type = Scalar::Int;
        std::int64_t assignedAt = 0;
    };

    /// The additions that one expression has made to one place, those of turns that were left out included.
    struct Sum {
        WalkPosition moment;
        Total total;
        double count = 0;
        double pending = 0; // left out, and to be counted if the next goes to the same place
        double estimate = 0;
        Cell last;
        bool isSteady = true;   // every addend has been the same
        bool isOneSided = true; // or at least known, and of one sign
        bool isScattered = false;
    };
    using Counts = llvm::SmallVector<double, 8>;

    NumberWatch(const Geometry& geometry, Findings& findings)
        : m_geometry(geometry)
        , m_findings(findings)
    {
    }

    void begin(const WorkItem& item);
    void end();
    bool hasOverflowed() const { return m_hasOverflowed; }

    Cell apply(const WalkPosition& moment, BinaryOperatorKind operation, Scalar type, const Cell& a, const Cell& b);

    /// `mul24` and `mad24`, which take only the lower 24 bits of the first two operands.
    Cell multiply24(const WalkPosition& moment, Scalar type, llvm::ArrayRef<Cell> operands);

    Cell convert(const WalkPosition& moment, const Cell& cell, Scalar from, Scalar to);
    Cell asIndex(const WalkPosition& moment, const Cell& cell);
    void stored(const WalkPosition& moment, const Cell& cell);

    /// `condition` is given if the counter wraps before that has become false.
    void counterWraps(const WalkPosition& moment, const VarDecl* counter, Scalar type, std::int64_t stride,
                      const Expr* condition);

    // Sums.cpp
    void add(const WalkPosition& moment, const Total& total, const Cell& addend);
    Counts sums() const;

    /// A loop that began at `firstStep`, when the sums had these counts, leaves out `times` as many turns as it has
    /// run.
    void skip(const Counts& before, std::int64_t firstStep, double times);

    /// The value at which a float variable that has been growing evenly will stop.
    std::optional<Cell> stallOf(ObjectId variable) const;
    void counterStalls(const WalkPosition& moment, const VarDecl* counter, const Cell& stall);

private:
    /// An index that has lost bits, which matters once it is used as one.
    struct Loss {
        const Expr* site = nullptr;
        Wide exact = 0;
        Wide kept = 0;
        Scalar type = Scalar::UInt;
    };

    void report(std::string_view id, const WalkPosition& moment, bool isProven,
                llvm::function_ref<std::string()> describe);
    void noteWrap(const WalkPosition& moment, Wide exact, Scalar type, Cell& result);
    void reportRounding(const WalkPosition& moment, bool isKept);
    void judge(const Sum& sum);

    const Geometry& m_geometry;
    Findings& m_findings;
    WorkItem m_item;
    Loss m_wrap;
    Loss m_rounding;
    std::vector<Sum> m_sums;
    llvm::DenseMap<const Expr*, std::size_t> m_sumIndices;
    bool m_hasOverflowed = false;
    bool m_hasHashOverflowed = false;
};

} // namespace leash::checker
