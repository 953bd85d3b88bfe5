#pragma once

#include "core/kernel/checker/Cell.h"

#include <deque>

namespace leash::checker {

/// How a type's numbers lie in memory. A pointer counts as one, and a union as its bytes.
struct Shape {
    std::int64_t size = 0;
    std::int64_t alignment = 1;
    llvm::SmallVector<Component, 1> parts; // of a large aggregate, only the first and the last
    bool isComplete = true;                // whether they are all there
    bool isVector = false;

    Scalar scalar() const { return parts.front().scalar; }
};

class Shapes {
public:
    explicit Shapes(const ASTContext& context)
        : m_context(context)
    {
    }

    const Shape& of(QualType type);
    const Shape& of(const Expr* expression) { return of(expression->getType()); }

private:
    Shape make(QualType type);

    const ASTContext& m_context;
    std::deque<Shape> m_shapes;
    llvm::DenseMap<const Type*, const Shape*> m_known;
};

} // namespace leash::checker
