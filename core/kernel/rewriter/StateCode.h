#pragma once

#include "core/kernel/rewriter/PointerKeeper.h"

namespace leash::rewriter {

/// The code that keeps a work-item's variables, and its group's local memory, from one dispatch to the next.
///
/// Everything is kept as 32-bit words; word 0 says where the work-item stopped. With meetings, variables go to private
/// arrays first, since they must also outlive each barrier, and only those arrays go to the state buffer. A large
/// variable is *resident* instead, if it can be: it lives in the kernel's outermost block, and needs no copy.
class StateCode {
public:
    StateCode(const Source& source, const FunctionDecl* kernel, const CutPlan& plan, const PointerKeeper& pointers);

    std::size_t wordsPerItem() const { return m_wordsPerItem; }
    std::size_t localWords() const { return m_localWords; }

    std::string save(const VarDecl* variable, const std::vector<const VarDecl*>& visible) const;
    std::string restore(const VarDecl* variable, const std::vector<const VarDecl*>& visible) const;

    /// Whether declareKept() declares this statement's variable instead.
    bool isLifted(const Stmt* statement) const;

    /// The private arrays and the resident variables, and their copies to and from the state buffer.
    std::string declareKept() const;
    std::string saveKept() const;
    std::string restoreKept() const;

    /// The hidden parameters that give the size of each local argument, and the words that all local memory takes.
    std::string localSizeParameters() const;
    std::string totalLocalWords() const;
    std::string saveLocalMemory() const { return copyLocalMemory("leash_save_local", "leash_local_out"); }
    std::string restoreLocalMemory() const { return copyLocalMemory("leash_restore_local", "leash_local_in"); }

private:
    struct Place {
        std::size_t first = 0;
        std::size_t count = 0;
    };
    struct LocalObject {
        std::string address;
        std::string bytes;
        bool isWordAligned = false;
    };
    class Copier;

    void findWhatIsInMemory();
    void findResidents(const FunctionDecl* kernel);
    void findLodgers();
    std::string copy(bool saves, const VarDecl* variable, const std::vector<const VarDecl*>& visible) const;
    std::string copyKept(bool saves) const;
    std::string copyLocalMemory(std::string_view function, std::string_view words) const;

    const Source& m_source;
    const CutPlan& m_plan;
    const PointerKeeper& m_pointers;
    std::map<const VarDecl*, Place> m_places;
    std::set<const VarDecl*> m_inMemory;               // too large for registers
    std::map<const VarDecl*, std::string> m_residents; // with the new declaration of each that has to move
    std::map<const VarDecl*, const VarDecl*> m_hosts;  // for a variable that is kept in the words of another
    std::size_t m_wordsPerItem = 1;
    std::vector<LocalObject> m_localObjects;
    std::vector<std::string> m_localSizeNames;
    std::size_t m_localWords = 0;
};

} // namespace leash::rewriter
