#pragma once

#include "core/kernel/rewriter/Variables.h"

namespace leash::rewriter {

/// Which objects a kernel's pointers can point into. Addresses change between dispatches, so a pointer is saved as
/// an object and an offset.
class PointerOrigins {
public:
    /// A variable, or what a pointer argument of the kernel points to.
    struct Object {
        const VarDecl* variable = nullptr;
        bool isPointee = false;

        bool operator==(const Object&) const = default;
    };

    struct Set {
        std::vector<Object> objects;
        bool mayBeNull = false;
        bool isUnknown = false;
    };

    /// A subexpression from which a pointer value takes its object. One of the other members is set.
    struct Root {
        const Expr* expression = nullptr;
        std::optional<Object> object;
        const Decl* holder = nullptr; // a variable, a field, or a function for what it returns
        bool isNull = false;
    };

    explicit PointerOrigins(const FunctionDecl* kernel);

    /// For a pointer variable, an array of pointers, or a pointer field of any struct.
    const Set& of(const Decl* holder) const;

    /// A root with nothing set is unknown.
    std::vector<Root> rootsOf(const Expr* pointer) const;

private:
    void trace(const FunctionDecl* function);
    void flow(const Decl* holder, const Expr* value);
    void flowInto(const Expr* lvalue, const Expr* value);
    void addRoots(const Expr* pointer, std::vector<Root>& roots) const;
    void addRootsOfAddress(const Expr* address, const Expr* lvalue, std::vector<Root>& roots) const;
    std::vector<const Decl*> holdersOf(const Expr* lvalue) const;
    void merge(const Decl* holder, const Set& more);

    std::map<const Decl*, Set> m_sets;
    bool m_changed = false;
};

} // namespace leash::rewriter
