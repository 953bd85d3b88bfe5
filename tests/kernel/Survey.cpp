// gpuleash-survey: runs the checks on kernels that are known to be correct, and counts the findings.
//   gpuleash-survey piglit FOLDER    piglit's program tests, with the sizes and arguments that their headers give
//   gpuleash-survey random COUNT     the fuzzer's kernels
//   gpuleash-survey sources OPTIONS FILE...    an application's kernels, over a picture of 60 × 60, with all else
//   unknown

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/jobs/file/Array.h"
#include "core/kernel/findings/Check.h"
#include "core/kernel/model/KernelTool.h"
#include "core/kernel/model/LocalSize.h"
#include "tests/fuzz/RandomKernel.h"

#include <fmt/format.h>

#include <regex>
#include <set>
#include <span>

namespace {

using namespace leash;

const DeviceInfo surveyedDevice{.name = "a GPU",
                                .computeUnits = 1024,
                                .localBytes = 1 << 16,
                                .largestGroup = 1024,
                                .largestGroupSides = {1024, 1024, 1024}};

class Tally {
public:
    void check(const ToolRequest& source, const KnownLaunch& launch)
    {
        const auto kernel = fmt::format("{} {} {}", source.path, fmt::join(source.options, " "), launch.kernel.name);
        m_kernels.insert(kernel);
        ++m_launches;
        const auto start = Clock::now();
        const auto reply = checkLaunches(source, {launch}, surveyedDevice);
        if (!reply)
            throw std::runtime_error("the kernel tool failed on " + kernel);
        for (const auto& finding : reply->findings) {
            if ((finding.isError ? m_withErrors : m_withWarnings).insert(kernel).second)
                fmt::print("{}: {}\n", launch.kernel.name, finding.text());
        }
        m_longest = std::max<Duration>(m_longest, Clock::now() - start);
    }

    void skip() { ++m_skipped; }

    int finish() const
    {
        fmt::print(
            "{} launches of {} kernels: {} with an error, {} with a warning; {} launches unread; longest check {}\n",
            m_launches, m_kernels.size(), m_withErrors.size(), m_withWarnings.size(), m_skipped,
            formatDuration(m_longest));
        return m_withErrors.empty() ? 0 : 1;
    }

private:
    std::set<std::string> m_kernels;
    std::set<std::string> m_withErrors;
    std::set<std::string> m_withWarnings;
    std::size_t m_launches = 0;
    std::size_t m_skipped = 0;
    Duration m_longest{};
};

/// A `[config]` or a `[test]` of piglit's. A later entry overrides an earlier one.
using Section = std::vector<std::pair<std::string, std::string>>;

std::string entryOf(const Section& section, std::string_view key, std::string value = "")
{
    for (const auto& entry : section)
        value = entry.first == key ? entry.second : value;
    return value;
}

std::vector<Section> sectionsOf(std::string header)
{
    header = std::regex_replace(header, std::regex("#.*|\\\\ *\n"), " ");
    std::vector<Section> sections;
    for (const auto line : split(header, '\n')) {
        if (trimmed(line).starts_with('['))
            sections.push_back(sections.empty() ? Section{} : sections.front());
        else if (const auto colon = line.find(':'); colon != std::string_view::npos && !sections.empty())
            sections.back().emplace_back(trimmed(line.substr(0, colon)), trimmed(line.substr(colon + 1)));
    }
    return sections;
}

Size3 sizesOf(const std::string& text, unsigned dimensions, std::uint64_t otherwise)
{
    Size3 sizes{otherwise, otherwise, otherwise};
    const auto words = splitWords(text);
    for (std::size_t d = 0; d < std::min<std::size_t>(dimensions, words.size()); ++d)
        sizes.at(d) = std::stoull(words[d]);
    return sizes;
}

/// "1 buffer int[4] repeat 1 2", or "2 float2 1.0 2.0".
void addArgument(KnownLaunch& launch, const std::string& text, bool isInput)
{
    auto words = splitWords(text);
    const auto position = std::stoul(words.at(0));
    const bool isBuffer = words.at(1) == "buffer";
    const auto name = words.at(isBuffer ? 2 : 1);
    const auto type = DataType::named(name.substr(0, name.find('[')));
    if (!type)
        return;
    Array array(*type, isBuffer ? std::stoull(name.substr(name.find('[') + 1)) : 1);
    words.erase(words.begin(), words.begin() + (isBuffer ? 3 : 2));
    std::erase(words, "repeat");
    bool isKnown = isInput && !words.empty();
    for (std::uint64_t i = 0; isKnown && i < array.numberCount(); ++i) {
        const auto number = readNumber(words[i % words.size()]);
        array.set(i, number.value_or(0));
        isKnown = number.has_value();
    }

    if (launch.kernel.parameters.at(position).kind == ParameterKind::Local) {
        launch.localBytes[position] = array.bytes().size();
    } else if (isBuffer) {
        launch.buffers[position] = {position, array.bytes().size()};
        if (isKnown)
            launch.contents[position] = {.pieces = {{0, array.bytes()}}};
    } else if (isKnown) {
        launch.values[position] = array.bytes();
    }
}

void surveyPiglitFile(const fs::path& path, Tally& tally)
{
    const auto text = readFile(path);
    const bool isSource = path.extension() == ".cl";
    const auto sections = sectionsOf(text.substr(0, text.find(isSource ? "!*/" : "[program source]")));
    if (sections.empty())
        return;
    const auto file = path.parent_path() / entryOf(sections[0], "program_source_file", path.filename());
    ToolRequest source{
        .path = file, .source = readFile(file), .options = splitWords(entryOf(sections[0], "build_options"))};
    auto reply = askKernelTool(source);

    for (const auto& test : std::span(sections).subspan(1)) {
        const auto kernel = std::ranges::find(reply.signatures, entryOf(test, "kernel_name"), &Signature::name);
        if (kernel == reply.signatures.end()) {
            tally.skip();
            continue;
        }
        KnownLaunch launch{{*kernel}};
        auto& geometry = launch.geometry;
        geometry.dimensions = std::stoul(entryOf(test, "dimensions", "1"));
        geometry.global = sizesOf(entryOf(test, "global_size"), geometry.dimensions, 1);
        geometry.offset = sizesOf(entryOf(test, "global_offset"), geometry.dimensions, 0);
        const auto local = entryOf(test, "local_size", "NULL");
        geometry.local = lowercase(local) == "null" ? chooseLocal(geometry.global, surveyedDevice, 256)
                                                    : sizesOf(local, geometry.dimensions, 1);
        for (const auto& [key, value] : test) {
            if (key.starts_with("arg_"))
                addArgument(launch, value, key == "arg_in");
        }
        tally.check(source, launch);
    }
}

void surveyRandomKernel(std::uint64_t seed, Tally& tally)
{
    using test::RandomKernel;
    const auto kernel = RandomKernel::generate(seed);
    const ToolRequest source{.path = "/random.cl", .source = std::string(RandomKernel::preamble()) + kernel.source};
    const auto read = [](std::string text, std::uint64_t otherwise) {
        std::ranges::replace(text, ',', ' ');
        return sizesOf(text, 3, otherwise);
    };
    const auto word = DataType::of(Scalar::UInt);
    Array in(word, RandomKernel::rowLength);
    in.randomise(0);

    KnownLaunch launch{{.kernel = {fmt::format("k{}", seed)},
                        .geometry = {static_cast<unsigned>(split(kernel.global, ',').size()), read(kernel.global, 1),
                                     read(kernel.local, 1), read(kernel.offset, 0)},
                        .scalars = {{5, 3}},
                        .localBytes = {{3, kernel.groupSize * word.size}},
                        .buffers = {{0, {0, kernel.items * word.size}},
                                    {1, {1, kernel.items * in.bytes().size()}},
                                    {2, {2, in.bytes().size()}},
                                    {4, {4, word.size}}}}};
    // Every other kernel is checked as under `run`, where nothing is known of what buffers hold.
    for (const std::uint64_t buffer : {0, 1, 2}) {
        if (seed % 2 == 0)
            launch.contents[buffer] = {in.bytes()};
    }
    tally.check(source, launch);
}

void surveySource(const fs::path& path, const std::string& options, Tally& tally)
{
    const ToolRequest source{.path = fs::absolute(path), .source = readFile(path), .options = splitWords(options)};
    const auto signatures = askKernelTool(source).signatures;
    if (signatures.empty())
        tally.skip();
    for (const auto& kernel : signatures) {
        const auto start = source.source.find(kernel.name);
        const bool isFlat = source.source.find("_id(1)", start) >= source.source.find("\n}", start);
        KnownLaunch launch{
            {kernel, isFlat ? Geometry{1, {64, 1, 1}, {64, 1, 1}} : Geometry{2, {64, 64, 1}, {8, 8, 1}}}};
        for (std::size_t position = 0; position < kernel.parameters.size(); ++position) {
            if (const auto& name = kernel.parameters[position].name; name == "width" || name == "height")
                launch.scalars[position] = 60;
        }
        tally.check(source, launch);
    }
}

} // namespace

int main(int argc, char** argv)
try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    Tally tally;
    if (arguments.size() == 2 && arguments[0] == "random") {
        for (std::uint64_t seed = 1; seed <= std::stoull(arguments[1]); ++seed)
            surveyRandomKernel(seed, tally);
    } else if (arguments.size() == 2 && arguments[0] == "piglit") {
        for (const fs::path& path : fs::recursive_directory_iterator(arguments[1])) {
            if (path.extension() == ".cl" || path.extension() == ".program_test")
                surveyPiglitFile(path, tally);
        }
    } else if (arguments.size() > 2 && arguments[0] == "sources") {
        for (const auto& path : std::span(arguments).subspan(2))
            surveySource(path, arguments[1], tally);
    } else {
        fmt::print(stderr, "usage: gpuleash-survey piglit FOLDER | random COUNT | sources OPTIONS FILE...\n");
        return 2;
    }
    return tally.finish();
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
