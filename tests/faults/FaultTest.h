#pragma once

#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "tests/support/JobTest.h"

#include <fstream>
#include <random>

namespace leash::test {

/// GPULEASH_FAULTS=full asks for counts that take too long for every run of the tests.
inline bool isFullRun()
{
    return currentEnvironment()["GPULEASH_FAULTS"] == "full";
}

template <class Action>
std::string errorOf(const Action& action)
{
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

/// Without the wait for the disk that Sandbox::write has.
inline fs::path overwrite(const fs::path& path, std::string_view contents)
{
    fs::remove(path);
    std::ofstream(path, std::ios::binary) << contents;
    return path;
}

class FaultTest : public JobTest {
protected:
    /// GPULEASH_SEED gives other choices.
    std::size_t below(std::size_t limit) { return m_random() % limit; }

    template <class Range>
    auto oneOf(const Range& choices)
    {
        return *std::next(std::begin(choices), static_cast<std::ptrdiff_t>(below(std::size(choices))));
    }

    static std::string besideUs(const char* name) { return program().replace_filename(name); }

    static Outcome execute(const Words& words)
    {
        const auto result = capture({words.front(), {words.begin() + 1, words.end()}}, "", 10min);
        return {result.ending ? result.ending->code.value_or(-1) : -1, result.output, result.errors};
    }

    /// A job of several dispatches that saves v.csv, which countedResult() should equal.
    std::string makeCountingJob() const
    {
        return makeJob("kernel void k(global uint *v, global uint *zero, uint n) { size_t id = get_global_id(0);\n"
                       " for (uint i = 0; i < n; ++i) v[id] += 1 + zero[i % 4]; }",
                       "global = 4\nlocal = 2\n[args]\nn = 300_000\nzero = { count = 4 }\n"
                       "v = { count = 4, init = 'iota', save = 'v.csv' }");
    }
    static std::string countedResult() { return "300000\n300001\n300002\n300003\n"; }

    /// A program whose launches are cut.
    static Words wrappedProgram() { return {besideUs("gpuleash-workloads"), "chain", "16", "20000", "2"}; }

private:
    std::mt19937_64 m_random{parseNumber<std::uint64_t>(currentEnvironment()["GPULEASH_SEED"]).value_or(1)};
};

} // namespace leash::test
