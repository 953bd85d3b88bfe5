#include "core/base/Process.h"
#include "core/monitor/doctor/Diagnosis.h"

#include <fmt/format.h>

#include <algorithm>

namespace leash {
namespace {

std::optional<std::string> variable(const char* name)
{
    const char* value = std::getenv(name);
    return value && *value ? std::optional<std::string>(value) : std::nullopt;
}

/// Where the dynamic linker would find a library, without loading it.
std::optional<fs::path> findLibrary(const std::string& name)
{
    std::error_code ignored;
    if (name.find('/') != std::string::npos)
        return fs::exists(name, ignored) ? std::optional<fs::path>(name) : std::nullopt;
    const auto folders = variable("LD_LIBRARY_PATH").value_or("");
    for (const fs::path folder : split(folders, ':')) {
        if (!folder.empty() && fs::exists(folder / name, ignored))
            return folder / name;
    }
    // Its lines read "libOpenCL.so.1 (libc6,x86-64) => /lib/libOpenCL.so.1".
    static const auto cache = capture({.program = "/sbin/ldconfig", .arguments = {"-p"}}, "", 10s).output;
    const auto cached = [](const std::string& soname) {
        const auto entry = fieldOf(cache, '\t' + soname + " (");
        return entry ? std::optional<fs::path>(trimmed(entry->substr(entry->find("=>") + 2))) : std::nullopt;
    };
    // The cache lists only sonames, and PoCL is registered under a longer name.
    const auto besideLibc = cached("libc.so.6").value_or("/usr/lib/").replace_filename(name);
    return !cached(name) && fs::exists(besideLibc, ignored) ? besideLibc : cached(name);
}

/// As ocl-icd reads OCL_ICD_VENDORS: a folder of .icd files, one such file, or a library.
std::vector<std::string> registeredDrivers(const fs::path& vendors, const fs::path& usualFolder)
{
    if (vendors.extension() == ".icd")
        return {textOf(usualFolder / vendors).value_or(textOf(vendors).value_or(vendors))};
    if (std::error_code ignored; !fs::is_directory(vendors, ignored) && vendors != usualFolder)
        return {vendors};
    std::vector<std::string> libraries;
    for (const auto& name : namesIn(vendors)) {
        if (name.ends_with(".icd"))
            libraries.push_back(textOf(vendors / name).value_or(vendors / name));
    }
    return libraries;
}

fs::path usualVendors()
{
    return variable("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
}

fs::path vendorsInUse()
{
    return variable("OCL_ICD_VENDORS").value_or(usualVendors());
}

bool isRusticl(const std::string& library)
{
    return lowercase(library).find("rusticl") != std::string::npos;
}

} // namespace

bool isRusticlRegistered()
{
    return std::ranges::any_of(registeredDrivers(vendorsInUse(), usualVendors()), isRusticl);
}

Diagnoses examineLoaders()
{
    Diagnoses found;
    std::set<fs::path> seen;
    for (const auto* name : {"libOpenCL.so.1", "libOpenCL.so"}) {
        const auto path = findLibrary(name);
        if (std::error_code ignored; !path || !seen.insert(fs::canonical(*path, ignored)).second)
            continue;
        if (tryReadFile(*path).value_or("").find("OPENCL_LAYERS") != std::string::npos)
            found.push_back({Diagnosis::Ok, fmt::format("{} takes layers", path->string())});
        else
            found.push_back({Diagnosis::Warning, fmt::format("{} ignores layers", path->string()),
                             "a program that insists on this loader escapes `gpuleash run`; ocl-icd 2.3 or later "
                             "(ocl-icd-libopencl1) takes layers"});
    }
    if (found.empty())
        found.push_back({Diagnosis::Warning, "there is no libOpenCL.so.1", "install ocl-icd-libopencl1"});
    return found;
}

Diagnoses examineDrivers()
{
    const auto vendors = vendorsInUse();
    const auto libraries = registeredDrivers(vendors, usualVendors());
    if (libraries.empty())
        return {{Diagnosis::Fault, fmt::format("no driver is registered in {}", vendors.string()),
                 "install your GPU's OpenCL driver, or pocl-opencl-icd to use the CPU"}};

    Diagnoses found;
    for (const auto& library : libraries) {
        if (const auto path = findLibrary(library))
            found.push_back({Diagnosis::Ok, path->string()});
        else
            found.push_back({Diagnosis::Warning,
                             fmt::format("{} is named by {}, but is not there", library, vendors.string()),
                             "install that driver again, or remove its .icd file"});
        if (!isRusticl(library))
            continue;
        if (const auto enabled = variable("RUSTICL_ENABLE"))
            found.push_back({Diagnosis::Ok, "RUSTICL_ENABLE is " + *enabled});
        else
            found.push_back({Diagnosis::Note, "RUSTICL_ENABLE is not set, so Rusticl may offer programs no device",
                             "jobs get radeonsi,iris; for other programs, export RUSTICL_ENABLE=radeonsi,iris"});
    }
    return found;
}

} // namespace leash
