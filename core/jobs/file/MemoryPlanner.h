#pragma once

#include "core/jobs/file/Evaluator.h"
#include "core/jobs/file/Plan.h"

namespace leash {

/// Works out the entry that is given to a buffer or an image parameter, and reads the files that it names.
class MemoryPlanner {
public:
    MemoryPlanner(const JobFile& job, const DeviceInfo& device, fs::path outFolder, Evaluator& evaluator);

    MemoryPlan plan(const Entry& entry, const Parameter& parameter, const SourceLine& kernel);

private:
    void planSize(const Entry& entry, const TableEntry& table, const Parameter& parameter, MemoryPlan& memory);
    void planShape(const Entry& entry, const Amounts& shape, MemoryPlan& memory);
    void planContents(const Entry& entry, const TableEntry& table, MemoryPlan& memory);
    std::optional<Expectation> expectationOf(const Entry& entry, const TableEntry& table, const MemoryPlan& memory);
    fs::path savePathOf(const Name& save, const MemoryPlan& memory);
    ShapedArray read(const Entry& entry, const Name& file, const MemoryPlan& memory) const;
    void checkFits(const Entry& entry, Number bytes) const;

    const JobFile& m_job;
    const DeviceInfo& m_device;
    fs::path m_outFolder;
    Evaluator& m_evaluator;
    SourceLine m_kernel; // that takes the memory being planned
    std::set<fs::path> m_savePaths;
    Number m_totalBytes = 0;
};

/// The position of `name` among `choices`.
std::size_t choiceOf(const Name& name, std::initializer_list<std::string_view> choices);

} // namespace leash
