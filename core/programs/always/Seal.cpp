#include "core/programs/always/Seal.h"

#include <fmt/format.h>
#include <glib.h>

namespace leash::always {
namespace {

constexpr std::string_view sealStart = "# Written by gpuleash always; checksum ";

/// Any file of ours is far smaller, and ~/.local/bin can hold programs of gigabytes.
constexpr std::uintmax_t largestSealed = 1 << 20;

std::string sealed(const std::string& text)
{
    const g_autofree char* sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text.data(), std::ssize(text));
    return fmt::format("{}{}{}\n", text, sealStart, sum);
}

} // namespace

std::string withoutSeal(std::string text)
{
    if (const auto start = text.rfind(fmt::format("\n{}", sealStart)); start != std::string::npos)
        text.erase(start + 1, text.find('\n', start + 1) - start);
    return text;
}

Author authorOf(const fs::path& file)
{
    std::error_code ignored;
    const auto status = fs::symlink_status(file, ignored);
    if (!fs::exists(status))
        return Author::Nobody;
    if (!fs::is_regular_file(status) || fs::file_size(file, ignored) > largestSealed)
        return Author::TheUser;
    const auto text = tryReadFile(file).value_or("");
    const auto body = withoutSeal(text);
    return body == text ? Author::TheUser : sealed(body) == text ? Author::Us : Author::UsAndThenTheUser;
}

void writeSealed(const fs::path& file, const std::string& text)
{
    replaceFile(file, sealed(text));
}

} // namespace leash::always
