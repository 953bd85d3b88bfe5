#pragma once

#include "tests/support/JobTest.h"

#include <fcntl.h>
#include <unistd.h>

namespace leash::test {

inline std::string besideUs(const char* name)
{
    return Sandbox::program().replace_filename(name);
}

inline Words client(const std::string& scenario)
{
    return {besideUs("gpuleash-client"), scenario};
}

/// Tests of `gpuleash run`.
class RunTest : public JobTest {
protected:
    static Outcome natively(const Words& program)
    {
        const auto result = capture({program.front(), {program.begin() + 1, program.end()}}, "", 10min);
        return {result.ending.value().code.value_or(-1), result.output, result.errors};
    }

    Outcome run(const Words& options, const Words& program) const
    {
        auto outcome = gpuleash(Words{"run", "--report", path() / "report.json"} + options + Words{"--"} + program);
        outcome.report = Json::parse(readFile(path() / "report.json"));
        return outcome;
    }

    /// At the default slice and at the finest. Returns the latter's outcome.
    Outcome expectSame(const Words& program) const
    {
        const auto native = natively(program);
        EXPECT_EQ(native.status, 0) << native.output << native.errors;
        Outcome wrapped;
        for (const auto& options : {Words{}, Words{"--slice", "min"}}) {
            wrapped = run(options, program);
            EXPECT_EQ(wrapped.status, 0) << wrapped.errors;
            EXPECT_EQ(wrapped.output, native.output);
            // On a busy machine, a brief program can end before its launches have all been checked.
            EXPECT_THAT(wrapped.report.at("notes").get<Words>(), testing::Each(HasSubstr("not checked in time")));
        }
        return wrapped;
    }

    static void expectFullyProtected(const Outcome& outcome)
    {
        EXPECT_FALSE(outcome.report.at("kernels").empty());
        for (const auto& kernel : outcome.report.at("kernels"))
            EXPECT_EQ(kernel.at("reason"), nullptr) << kernel;
    }

    /// Starts a program as job 1, with its streams in the file "output".
    static std::unique_ptr<Process> start(const Words& options, const Words& wrapped)
    {
        const auto output = FileDescriptor::open("output", O_WRONLY | O_CREAT | O_TRUNC);
        return std::make_unique<Process>(
            Command{.program = program(),
                    .arguments = Words{"run"} + options + Words{"--"} + wrapped,
                    .descriptors = {{STDOUT_FILENO, output.number()}, {STDERR_FILENO, output.number()}}});
    }

    static std::unique_ptr<Process> startEndless(const Words& options = {})
    {
        auto process = start(options, client("endless"));
        EXPECT_TRUE(eventually([] { return readFile("output").starts_with("running"); }));
        return process;
    }
};

} // namespace leash::test
