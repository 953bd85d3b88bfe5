// gpuleash-occupancy JOB...: what radeonsi's compiler makes of each kernel and of its twins, as a line of JSON for each
// twin. It reads what the driver prints under RUSTICL_DEBUG=nir and AMD_DEBUG=cs,asm, with the shader cache off.

#include "core/base/Json.h"
#include "core/base/Process.h"
#include "core/base/Text.h"
#include "core/jobs/runner/JobSource.h"
#include "core/kernel/model/BuildOptions.h"

#include <unistd.h>

namespace {

using namespace leash;

/// By name. Of a kernel's variants, Rusticl compiles that for a launch without an offset last.
Json kernelsOf(const std::function<Compiler::Build()>& build)
{
    const auto log = memoryFile();
    const FileDescriptor errors(dup(STDERR_FILENO));
    dup2(log.number(), STDERR_FILENO);
    const auto built = build();
    dup2(errors.number(), STDERR_FILENO);
    if (!built.program)
        throw std::runtime_error(built.log);
    lseek(log.number(), 0, SEEK_SET);

    Json kernels;
    std::string name;
    const auto text = log.readRest().value();
    for (const auto line : split(text, '\n')) {
        if (line.starts_with("=== Printing nir for '"))
            name = split(line, '\'').at(1);
        else if (line.starts_with("Internal shader"))
            name.clear();
        for (const auto& [key, label] : {std::pair{"registers", "VGPRS:"},
                                         {"spilled_scalars", "Spilled SGPRs:"},
                                         {"spilled_vectors", "Spilled VGPRs:"},
                                         {"scratch", "Scratch:"},
                                         {"waves", "Max Waves:"}}) {
            if (line.starts_with(label))
                kernels[name][key] = parseNumber<int>(split(trimmed(split(line, ':').back()), ' ').front()).value();
        }
    }
    return kernels;
}

void survey(const Compiler& compiler, const fs::path& file)
{
    JobSource source(JobFile::load(file), compiler.device().info);
    source.request.rewrite = true;
    source.read([&](const auto& names) { return compiler.macrosWithoutRunning(names, source.request.options); });
    const auto originals = kernelsOf([&] { return source.build(compiler, BuildStep::AsWritten); });
    const auto flags = BuildOptions(source.request.options).flagsForTwin();
    for (const auto& entry : source.reply.analyses) {
        const auto& name = entry.first;
        const auto& analysis = entry.second;
        const auto show = [&](const char* way, const std::string& twin) {
            const Json line{{"job", file.stem().string()},
                            {"kernel", name},
                            {"way", way},
                            {"original", originals.at(name)},
                            {"twin", kernelsOf([&] { return compiler.build(twin, flags); }).at(name)},
                            {"source", twin}};
            fmt::print("{}\n", dump(line));
        };
        if (analysis.rangeTwin)
            show("range", *analysis.rangeTwin);
        if (analysis.resumableTwin)
            show("resumable", analysis.resumableTwin->source);
    }
}

} // namespace

int main(int argc, char** argv)
try {
    const auto device = Device::open(std::nullopt);
    // Reading a job changes the current folder.
    const auto start = fs::current_path();
    for (const auto* file : std::vector(argv + 1, argv + argc))
        survey(Compiler(device), start / file);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
