#include "core/cutting/driver/Compiler.h"

#include "core/base/Cache.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/CompilerKey.h"

namespace leash {
namespace {

constexpr std::size_t longestAnswer = 256;

/// A kernel that writes out, for each name, "=" and its expansion if it is defined.
std::string probeFor(const std::vector<std::string>& names)
{
    std::string tables = "#define LEASH_QUOTE(x) #x\n#define LEASH_EXPAND(x) LEASH_QUOTE(x)\n";
    std::string copies;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto& name = names[i];
        const auto bracket = name.find('(');
        const auto answer = bracket == std::string::npos ? fmt::format("\"=\" LEASH_EXPAND({})", name) : "\"=1\"";
        tables += fmt::format("#ifdef {0}\n#if {1}\n#define LEASH_ANSWER{2} {3}\n#endif\n#endif\n"
                              "#ifndef LEASH_ANSWER{2}\n#define LEASH_ANSWER{2} \"\"\n#endif\n"
                              "__constant char leash_answer{2}[] = LEASH_ANSWER{2};\n",
                              name.substr(0, bracket), bracket == std::string::npos ? "1" : name, i, answer);
        copies += fmt::format(
            "for (uint i = 0; i < sizeof leash_answer{0} && i < {1}; i++) out[{2} + i] = leash_answer{0}[i];\n", i,
            longestAnswer, i * longestAnswer);
    }
    return fmt::format("{}__kernel void leash_probe(__global char* out) {{\n{}}}\n", tables, copies);
}

constexpr unsigned answerBits = 16;

/// Features, versions and vendors' marks, as against macros that `#if` cannot read.
bool isNumbered(std::string_view name)
{
    return !name.starts_with("__") || name.starts_with("__opencl_c_") || name.ends_with(')')
        || (name.ends_with("__") && name != "__VERSION__");
}

/// A source that answers by which kernels it has.
std::string silentProbeFor(const std::vector<std::string>& names)
{
    std::string source = "__kernel void leash_probe() {}\n";
    for (std::size_t i = 0; i < names.size(); ++i) {
        source += fmt::format("#ifdef {}\n__kernel void leash_{}_defined_() {{}}\n",
                              names[i].substr(0, names[i].find('(')), i);
        for (unsigned bit = 0; bit < answerBits && isNumbered(names[i]); ++bit)
            source += fmt::format("#if ({0} + 0) >> {2} & 1\n__kernel void leash_{1}_{2}_() {{}}\n#endif\n", names[i],
                                  i, bit);
        source += "#endif\n";
    }
    return source;
}

/// As 48 in "Used 48 registers"; zero if the log has no such words.
unsigned numberBefore(std::string_view words, std::string_view log)
{
    const auto end = log.find(fmt::format(" {}", words));
    const auto before = log.substr(0, end == std::string_view::npos ? 0 : end);
    return parseNumber<unsigned>(before.substr(before.rfind(' ') + 1)).value_or(0);
}

/// An NVIDIA compute unit holds more groups at each of these counts of registers, and its compiler does not aim there.
std::optional<unsigned> leanerRegisters(unsigned used)
{
    constexpr unsigned bookkeeping = 8;
    for (const unsigned step : {32, 40, 48, 64}) {
        if (used > step && used <= step + bookkeeping)
            return step;
    }
    return std::nullopt;
}

Parameter parameterOf(const cl::Kernel& kernel, cl_uint index)
{
    auto typeName = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    const bool isPointer = std::erase(typeName, '*') > 0;
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const auto type = DataType::named(trimmed(typeName));

    Parameter parameter{.name = kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                        .type = type.value_or(DataType{typeName})};
    if (!type)
        parameter.kind = kindOfOpaqueType(typeName);
    else if (isPointer)
        parameter.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? ParameterKind::Local : ParameterKind::Buffer;
    return parameter;
}

} // namespace

Compiler::Compiler(const Device& device, std::function<void(const std::string&)> onBuild)
    : m_device(device)
    , m_onBuild(std::move(onBuild))
{
}

Compiler::Build Compiler::build(const std::string& source, const std::vector<std::string>& options) const
{
    return finish(cl::Program(m_device.context, source), options);
}

Compiler::Build Compiler::finish(const cl::Program& program, const std::vector<std::string>& options) const
{
    Build build{.options = optionLine(options)};
    m_onBuild(build.options);

    const auto start = Clock::now();
    try {
        program.build({m_device.handle}, build.options.c_str());
        build.program = program;
    } catch (const cl::Error& error) {
        build.log = describe(error);
        build.hasBadOptions = error.err() == CL_INVALID_BUILD_OPTIONS;
    }
    if (const auto log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(m_device.handle); !trimmed(log).empty())
        build.log = trimmed(log);
    build.took = Clock::now() - start;
    return build;
}

Compiler::Build Compiler::buildLean(const std::string& source, std::vector<std::string> options) const
{
    const auto setsRegisters = [](const std::string& option) { return option.starts_with("-cl-nv-maxrregcount"); };
    if (m_device.info.extensions.find("cl_nv_compiler_options") == std::string::npos
        || std::ranges::any_of(options, setsRegisters))
        return build(source, options);

    // The driver says nothing of a build that it has cached, so the verdict is kept.
    const auto verdict =
        compilerKey(m_device.info, fmt::format("registers with {} for {}", optionLine(options), source));
    auto limit = cache::find(verdict);
    options.emplace_back("-cl-nv-verbose");
    auto usual = build(source, options);
    if (const auto lean = leanerRegisters(numberBefore("registers", usual.log)); lean && !limit)
        limit = fmt::format("-cl-nv-maxrregcount={}", *lean);
    if (!usual.program || limit.value_or("").empty())
        return usual;

    // Registers are given out by the last stage of the compiler, which starts from the binary.
    options.push_back(*limit);
    const auto binary = usual.program->getInfo<CL_PROGRAM_BINARIES>().at(0);
    auto lean = finish(cl::Program(m_device.context, {m_device.handle}, cl::Program::Binaries{binary}), options);
    lean.took += usual.took;
    constexpr unsigned mostSpilledBytes = 64;
    const bool isBetter = lean.program && numberBefore("bytes spill stores", lean.log) <= mostSpilledBytes;
    cache::store(verdict, isBetter ? *limit : "");
    return isBetter ? lean : usual;
}

bool Compiler::takes(const std::vector<std::string>& options) const
{
    return build("#error leash_was_read\n", options).log.find("leash_was_read") != std::string::npos;
}

std::string Compiler::keyOfMacros(const std::vector<std::string>& options) const
{
    return compilerKey(m_device.info, "macros with " + optionLine(options));
}

DeviceMacros Compiler::macros(const std::vector<std::string>& names, const std::vector<std::string>& options) const
{
    const auto key = keyOfMacros(options);
    auto cached = Json::parse(cache::find(key).value_or("{}"));

    std::vector<std::string> missing;
    std::ranges::copy_if(names, std::back_inserter(missing),
                         [&](const std::string& name) { return !cached.contains(name); });
    if (!missing.empty()) {
        cached.update(probe(missing, options));
        cache::store(key, dump(cached));
    }
    DeviceMacros answers;
    for (const auto& name : names)
        cached.at(name).get_to(answers[name]);
    return answers;
}

DeviceMacros Compiler::knownMacros(const std::vector<std::string>& options) const
{
    return Json::parse(cache::find(keyOfMacros(options)).value_or("{}"));
}

DeviceMacros Compiler::macrosWithoutRunning(const std::vector<std::string>& names,
                                            const std::vector<std::string>& options) const
{
    const auto cached = Json::parse(cache::find(keyOfMacros(options)).value_or("{}"));
    if (std::ranges::all_of(names, [&](const std::string& name) { return cached.contains(name); }))
        return macros(names, options);

    DeviceMacros answers;
    std::vector<std::string> reserved;
    const auto extensions = splitWords(m_device.info.extensions);
    for (const auto& name : names) {
        answers[name] = std::ranges::count(extensions, name) > 0 ? std::optional("1") : std::nullopt;
        if (name.starts_with("__") || name.starts_with("CL_VERSION_") || name.starts_with("FP_FAST_"))
            reserved.push_back(name);
    }
    if (reserved.empty())
        return answers;

    const auto built = build(silentProbeFor(reserved), options);
    if (!built.program)
        throw Error(ExitStatus::BuildFailed, "the driver could not say which macros it defines:\n{}", built.log);
    const auto kernels = built.program->getInfo<CL_PROGRAM_KERNEL_NAMES>();
    for (std::size_t i = 0; i < reserved.size(); ++i) {
        const auto has = [&](std::string_view part) {
            return kernels.find(fmt::format("leash_{}_{}_", i, part)) != std::string::npos;
        };
        unsigned value = 0;
        for (unsigned bit = 0; bit < answerBits; ++bit)
            value |= unsigned{has(std::to_string(bit))} << bit;
        if (has("defined"))
            answers[reserved[i]] = isNumbered(reserved[i]) ? std::to_string(value) : reserved[i];
    }
    return answers;
}

bool Compiler::definesAny(const std::vector<std::string>& names, const std::vector<std::string>& options) const
{
    std::string source = "__kernel void leash_probe() {}\n#if 0";
    for (const auto& name : names)
        source += fmt::format(" || defined {}", name.substr(0, name.find('(')));
    const auto built = build(source + "\n__kernel void leash_defined() {}\n#endif\n", options);
    return !built.program || built.program->getInfo<CL_PROGRAM_NUM_KERNELS>() != 1;
}

DeviceMacros Compiler::probe(const std::vector<std::string>& names, const std::vector<std::string>& options) const
{
    // Most names are a program's own switches, and a build shows that more cheaply than a launch.
    const auto looksPredefined = [](const std::string& name) {
        return name.starts_with("__") || name.starts_with("cl_") || name.starts_with("CL_");
    };
    DeviceMacros answers;
    if (std::ranges::none_of(names, looksPredefined) && !definesAny(names, options)) {
        for (const auto& name : names)
            answers[name] = std::nullopt;
        return answers;
    }

    const auto built = build(probeFor(names), options);
    if (!built.program)
        throw Error(ExitStatus::BuildFailed, "the driver could not say which macros it defines:\n{}", built.log);

    std::string text(names.size() * longestAnswer, '\0');
    const cl::Buffer out(m_device.context, CL_MEM_COPY_HOST_PTR, text.size(), text.data());
    cl::Kernel kernel(*built.program, "leash_probe");
    kernel.setArg(0, out);
    m_device.queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1), cl::NDRange(1));
    m_device.queue.enqueueReadBuffer(out, CL_TRUE, 0, text.size(), text.data());

    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto answer = std::string_view(text).substr(i * longestAnswer, longestAnswer);
        // An answer that was cut short is not a number, and must not look like one.
        const auto expansion = answer.back() == '\0' ? std::string(trimmed(answer.substr(1))) : names[i];
        answers[names[i]] = answer.starts_with('=') ? std::optional(expansion) : std::nullopt;
    }
    return answers;
}

std::string firstErrorIn(std::string_view log)
{
    const auto lines = split(log, '\n');
    const auto error =
        std::ranges::find_if(lines, [](std::string_view line) { return line.find("error") != std::string_view::npos; });
    return std::string(trimmed(error == lines.end() ? lines.front() : *error));
}

std::vector<Signature> signaturesOf(cl::Program program, const cl::Device& device)
{
    std::vector<cl::Kernel> kernels;
    if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0)
        program.createKernels(&kernels);
    std::vector<Signature> signatures;
    for (const auto& kernel : kernels) {
        auto& signature = signatures.emplace_back(Signature{kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()});
        for (cl_uint index = 0; index < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++index)
            signature.parameters.push_back(parameterOf(kernel, index));
        if (const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device); required[0] > 0)
            signature.requiredLocal = {required[0], required[1], required[2]};
    }
    return signatures;
}

} // namespace leash
