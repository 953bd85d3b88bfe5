#pragma once

#include "core/base/Json.h"
#include "core/base/Process.h"

namespace leash::test {

/// How a run of `gpuleash` went.
struct Outcome {
    int status = -1;
    std::string output;
    std::string errors;
    Json report; // of `job`

    Json json() const { return Json::parse(output); }
    std::string protection(std::size_t kernel = 0) const { return report.at("kernels").at(kernel).at("protection"); }
};

/// A temporary folder that is, for as long as it lasts, this process's current folder and all of its XDG folders.
class Sandbox {
public:
    using Words = std::vector<std::string>;

    Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;
    ~Sandbox();

    const fs::path& path() const { return m_path; }
    fs::path write(const fs::path& name, std::string_view contents) const;

    static fs::path program();
    static Outcome gpuleash(const Words& arguments);

    /// Runs a job to its end, and reads its report.
    Outcome job(const std::string& file, const Words& options = {}) const;

    /// Starts a job and returns its id.
    static std::string detach(const std::string& file, const Words& options = {});

    /// What `jobs --all --json` says of a job.
    static Json describe(const std::string& id);

    /// Waits until a job has done some work on the device.
    static Json awaitDispatching(const std::string& id);

private:
    fs::path m_path;
    fs::path m_previous;
};

/// The folder that GPULEASH_CAPTURES names, or an empty path. It holds other people's data, so it is not in the
/// checkout.
fs::path capturesOfRealCards();

/// Waits for something that another process will bring about. The limit only keeps a failure from hanging.
bool eventually(const std::function<bool()>& condition);

Sandbox::Words operator+(Sandbox::Words words, const Sandbox::Words& more);

} // namespace leash::test
