#include "tests/support/Sandbox.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/base/Text.h"

#include <thread>

namespace leash::test {

Sandbox::Sandbox()
    : m_previous(fs::current_path())
{
    // The space and the accent are there to be tripped over.
    auto name = (fs::temp_directory_path() / "gpuleash tést-XXXXXX").string();
    if (!mkdtemp(name.data()))
        throw systemError("cannot create a temporary folder");
    m_path = name;
    for (const auto* kind : {"CONFIG_HOME", "STATE_HOME", "CACHE_HOME", "DATA_HOME", "RUNTIME_DIR"})
        setenv(fmt::format("XDG_{}", kind).c_str(), (m_path / ".xdg" / kind).c_str(), 1);
    setenv("CUDA_CACHE_PATH", (m_path / ".xdg/nvidia").c_str(), 1);
    // PoCL cannot compile in a folder like this one.
    setenv("POCL_CACHE_DIR", (folders::data().parent_path() / "pocl-cache").c_str(), 0);
    fs::current_path(m_path);
}

Sandbox::~Sandbox()
{
    std::error_code ignored;
    if (fs::exists(m_path / ".xdg/STATE_HOME", ignored)) {
        gpuleash({"cancel", "--all"});
        gpuleash({"wait", "--all"});
        // This waits for the jobs' recorders, which write in here.
        gpuleash({"history", "limit"});
    }
    fs::current_path(m_previous, ignored);
    fs::remove_all(m_path, ignored);
}

fs::path Sandbox::write(const fs::path& name, std::string_view contents) const
{
    fs::create_directories((m_path / name).parent_path());
    replaceFile(m_path / name, contents);
    return m_path / name;
}

fs::path Sandbox::program()
{
    return folders::data().parent_path().parent_path() / "bin/gpuleash";
}

Outcome Sandbox::gpuleash(const Words& arguments)
{
    const auto result = capture({.program = program(), .arguments = arguments}, "", 15min);
    return {result.ending ? result.ending->code.value_or(-1) : -1, result.output, result.errors};
}

Outcome Sandbox::job(const std::string& file, const Words& options) const
{
    const auto report = m_path / "report.json";
    fs::remove(report);
    auto outcome = gpuleash(Words{"job", file, "--report", report} + options);
    outcome.report = Json::parse(tryReadFile(report).value_or("null"));
    return outcome;
}

std::string Sandbox::detach(const std::string& file, const Words& options)
{
    const auto outcome = gpuleash(Words{"job", file, "--detach"} + options);
    if (outcome.status != 0)
        throw std::runtime_error(outcome.errors);
    return std::string(trimmed(outcome.output));
}

Json Sandbox::describe(const std::string& id)
{
    const auto listing = gpuleash({"jobs", "--all", "--json"}).json();
    for (const auto& job : listing.at("jobs")) {
        if (job.at("id").dump() == id)
            return job;
    }
    throw std::runtime_error("job " + id + " is not listed");
}

Json Sandbox::awaitDispatching(const std::string& id)
{
    Json job;
    eventually([&] {
        job = describe(id);
        return job.at("activity") == "running" || !job.at("report").is_null();
    });
    if (job.at("activity") != "running")
        throw std::runtime_error("the job is not running: " + job.dump());
    return job;
}

fs::path capturesOfRealCards()
{
    const char* folder = std::getenv("GPULEASH_CAPTURES");
    return folder ? folder : "";
}

bool eventually(const std::function<bool()>& condition)
{
    for (const auto deadline = Clock::now() + 2min; Clock::now() < deadline; std::this_thread::sleep_for(20ms)) {
        if (condition())
            return true;
    }
    return false;
}

Sandbox::Words operator+(Sandbox::Words words, const Sandbox::Words& more)
{
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

} // namespace leash::test
