#pragma once

#include "core/kernel/checker/Cell.h"
#include "core/kernel/findings/KnownLaunch.h"

namespace leash::checker {

enum class Space { Private, Constant, Local, Global };

/// A variable or a buffer, as one work-item sees it: what that has stored, over what was there before.
class Object {
public:
    struct Description {
        std::string name;
        std::uint64_t identity = 0; // of its declaration
        Space space = Space::Private;
        std::optional<std::int64_t> size;
        std::int64_t elementSize = 1;
        std::optional<std::int64_t> alignment; // of a variable; a buffer suits any type
        const Contents* contents = nullptr;
        bool mayBeStoredTo = true;

        /// "bins[7]", or "total" for a single variable or an unknown place.
        std::string nameAt(const Cell& address) const;
    };

    explicit Object(Description description)
        : about(std::move(description))
    {
    }

    bool isShared() const { return about.space >= Space::Local; }

    Cell read(std::int64_t offset, Scalar type) const;
    void write(std::int64_t offset, Scalar type, const Cell& cell);
    bool holdsOwnStoreAt(std::int64_t offset) const;
    bool isUnsetAt(std::int64_t offset, Scalar type) const;
    bool isWhollyUnset() const { return m_rest == Rest::Unset && m_stored.empty(); }

    /// Equal for equal contents. Nothing, if they are unknown or large. `visit` is given each object that they point
    /// to.
    std::optional<std::uint64_t> fingerprint(llvm::function_ref<void(ObjectId)> visit) const;

    /// As it was before the launch.
    void reset(std::uint64_t symbol);
    void zero();

    /// As a variable is when it has been declared without a value.
    void unset();

    /// Changed in an unknown way, from what this work-item had left there.
    void forget(std::uint64_t symbol, Marks marks);

    /// The same, but in no way that would give a value to what is undefined.
    void blur(std::uint64_t symbol, Marks marks);

    /// Changed by other work-items, all of whom now see the same.
    void share(std::uint64_t symbol);

    Description about;
    std::int64_t assignedAt = 0; // the step of the last store that did not add to what was there
    bool isPointedTo = false;

private:
    struct Stored {
        std::int64_t offset = 0;
        Scalar type = Scalar::UChar;
        Cell cell;

        std::int64_t end() const { return offset + widthOf(type) / 8; }
    };
    enum class Rest { Initial, Zero, Unset, Unknown };

    const Stored* firstEndingAfter(std::int64_t offset) const;
    Cell readRest(std::int64_t offset, Scalar type) const;

    llvm::SmallVector<Stored, 1> m_stored; // in order, without overlaps
    Rest m_rest = Rest::Initial;
    std::uint64_t m_symbol = 0;
    Marks m_marks = 0;
};

} // namespace leash::checker
