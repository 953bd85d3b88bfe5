#include "tests/faults/FaultTest.h"

#include <csignal>
#include <fcntl.h>

namespace leash::test {
namespace {

/// Under the layer of tests/support/FaultyCompiler.cpp.
class Driver : public FaultTest {
protected:
    struct Fault {
        std::string kind;
        std::string call;
        std::size_t after = 0;
    };

    static std::unique_ptr<Process> start(const Words& arguments, const Fault& fault)
    {
        auto environment = currentEnvironment();
        environment.merge(Environment{{"OPENCL_LAYERS", folders::helper("libfaulty-compiler.so")},
                                      {"OPENCL_FAULT", fault.kind},
                                      {"OPENCL_FAULT_AT", fault.call},
                                      {"OPENCL_FAULT_AFTER", std::to_string(fault.after)},
                                      {"OPENCL_FAULT_LOG", overwrite(fs::absolute("calls"), "")}});
        const auto output = FileDescriptor::open("output", O_WRONLY | O_CREAT | O_TRUNC);
        const auto errors = FileDescriptor::open("errors", O_WRONLY | O_CREAT | O_TRUNC);
        return std::make_unique<Process>(Command{
            program(), arguments, environment, {{STDOUT_FILENO, output.number()}, {STDERR_FILENO, errors.number()}}});
    }

    static bool hasStruck() { return !readFile("calls").empty(); }

    /// Each kind of call that the command makes gets one kind of fault, or in a full run all of them twice.
    std::vector<Fault> faultsFor(const Words& arguments)
    {
        EXPECT_TRUE(start(arguments, {})->wait().succeeded()) << readFile("errors");
        std::map<std::string, std::size_t> counts;
        for (const auto& call : splitWords(readFile("calls")))
            ++counts[call];
        EXPECT_GT(counts.size(), 20);

        const std::array<std::string, 4> kinds{"error", "lost", "crash", "hang"};
        std::vector<Fault> faults;
        for (const auto& [call, count] : counts) {
            if (!isFullRun()) {
                faults.push_back({oneOf(kinds), call, below(std::min<std::size_t>(count, 4))});
                continue;
            }
            for (const auto& kind : kinds) {
                faults.push_back({kind, call, 0});
                if (count > 1)
                    faults.push_back({kind, call, 1 + below(std::min<std::size_t>(count - 1, 20))});
            }
        }
        return faults;
    }

    /// Whatever the fault, the command ends, if need be by being cancelled, with the right result or with a message.
    void expectToWithstand(const Words& arguments, const std::string& resultFile, const std::string& rightResult)
    {
        std::map<std::string, int> endings;
        for (const auto& fault : faultsFor(arguments)) {
            SCOPED_TRACE(fmt::format("{} at {} after {}", fault.kind, fault.call, fault.after));
            fs::remove(resultFile);
            fs::remove_all(folders::cache());
            const auto command = start(arguments, fault);
            // Only that call could tell a program that its launch has failed.
            if (fault.kind == "hang" || (fault.kind == "error" && fault.call == "clSetUserEventStatus")) {
                eventually([&] { return hasStruck() || command->waitUntil(Clock::now()); });
                gpuleash({"cancel", "--all"});
            }
            const auto ending = command->waitUntil(Clock::now() + 1min);
            if (!ending) {
                ADD_FAILURE() << "it does not end";
                gpuleash({"cancel", "--all"});
                command->waitUntil(Clock::now() + 1min);
                continue;
            }
            ++endings[fault.kind + (hasStruck() ? ", " + ending->describe() : " that never came")];
            EXPECT_TRUE(fault.kind == "crash" || ending->signal != SIGSEGV);
            if (ending->succeeded()) {
                EXPECT_EQ(tryReadFile(resultFile), rightResult);
            } else {
                EXPECT_THAT(tryReadFile(resultFile).value_or(""), testing::AnyOf("", rightResult));
                EXPECT_NE(Json::parse(readFile("report.json")).value("message", ""), "");
            }
            EXPECT_EQ(gpuleash({"jobs", "--json"}).json()["jobs"], Json::array());
        }
        for (const auto& [ending, count] : endings)
            fmt::print("{:4} {}\n", count, ending);
    }
};

TEST_F(Driver, AJobWithstandsAFaultAtEveryKindOfCall)
{
    expectToWithstand({"job", makeCountingJob(), "--report", "report.json"}, "v.csv", countedResult());
}

TEST_F(Driver, AWrappedProgramWithstandsAFaultAtEveryKindOfCall)
{
    expectToWithstand(Words{"run", "--report", "report.json", "--"} + wrappedProgram(), "output",
                      execute(wrappedProgram()).output);
}

TEST_F(Driver, ADispatchThatMayHaveRunIsNotSentAgain)
{
    const auto rightOutput = execute(wrappedProgram()).output;
    for (const auto& fault : {Fault{"error", "clEnqueueReadBuffer"}, {"lost", "clGetEventInfo"}}) {
        EXPECT_TRUE(start(Words{"run", "--"} + wrappedProgram(), fault)->waitUntil(Clock::now() + 2min));
        EXPECT_THAT(readFile("output"), testing::AnyOf("", rightOutput)) << fault.call;
    }
}

TEST_F(Driver, AFailedLaunchIsGivenToEveryWayOfWaitingOnEveryQueue)
{
    const Words command{"run", "--slice", "min", "--", besideUs("gpuleash-client"), "waysToWait"};
    for (const auto& fault : {Fault{"error", "clEnqueueNDRangeKernel", 5}, {"error", "clGetEventInfo"}}) {
        EXPECT_TRUE(start(command, fault)->waitUntil(Clock::now() + 2min));
        EXPECT_EQ(readFile("output"), "block: failed\nwait: failed\npoll: failed\ncallback: failed\n") << fault.call;
    }
}

TEST_F(Driver, WhatWeFailToRetainIsNotReleased)
{
    const Words command{"run", "--slice", "min", "--", besideUs("gpuleash-client"), "waysToWait"};
    for (const auto* call : {"clRetainKernel", "clRetainEvent"}) {
        std::size_t after = 0;
        for (; after == 0 || (after < 8 && hasStruck()); ++after)
            EXPECT_NE(start(command, {"error", call, after})->wait().signal, SIGSEGV) << call << " after " << after;
        EXPECT_GT(after, 4) << call << " was refused too seldom to have reached the layer's own";
    }
}

TEST_F(Driver, AProgramGoesOnIfTheDriverWillNotTellUsItsVersion)
{
    const auto rightOutput = execute(wrappedProgram()).output;
    for (const auto* call : {"clGetDeviceInfo", "clGetPlatformInfo"}) {
        EXPECT_TRUE(start(Words{"run", "--"} + wrappedProgram(), {"error", call})->wait().succeeded()) << call;
        EXPECT_TRUE(hasStruck());
        EXPECT_EQ(readFile("output"), rightOutput);
    }
}

TEST_F(Driver, ARebuildThatWeFailToFollowDoesNotRunTheLastBuildsTwin)
{
    const Words client{besideUs("gpuleash-client"), "rebuilds"};
    const auto rightOutput = execute(client).output;
    int withstood = 0;
    for (std::size_t after = 0; after == 0 || hasStruck(); ++after) {
        // The fault can also strike one of the program's own calls.
        if (start(Words{"run", "--slice", "min", "--"} + client, {"error", "clGetContextInfo", after})
                ->wait()
                .succeeded()) {
            EXPECT_EQ(readFile("output"), rightOutput) << after;
            withstood += hasStruck();
        }
    }
    EXPECT_GT(withstood, 1);
}

TEST_F(Driver, AnErrorIsGivenWithItsCall)
{
    for (const std::string call : {"clCreateContext", "clCreateBuffer", "clEnqueueWriteBuffer", "clFlush"}) {
        EXPECT_EQ(start({"job", makeCountingJob()}, {"error", call})->wait().code, 4);
        EXPECT_THAT(readFile("errors"), HasSubstr(call + " failed with CL_OUT_OF_RESOURCES"));
    }
}

TEST_F(Driver, AHangEndsInAMessageIfNobodyCancels)
{
    // They wait side by side, since each takes half a minute.
    const auto hangAt = [&](const std::string& call) {
        start({"job", "k.toml", "--detach", "--timeout", "5s", "--protection", "whole", "--force"}, {"hang", call})
            ->wait();
        return std::string(trimmed(readFile("output")));
    };
    makeCountingJob();
    const auto listing = hangAt("clGetDeviceIDs");
    const auto filling = hangAt("clEnqueueWriteBuffer");
    const auto reading = hangAt("clEnqueueReadBuffer");
    for (const auto& id : {listing, filling})
        EXPECT_THAT(gpuleash({"wait", id}).errors, HasSubstr("the driver has not answered for 30 s"));
    EXPECT_EQ(gpuleash({"wait", reading}).status, 5);
}

} // namespace
} // namespace leash::test
