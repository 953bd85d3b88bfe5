#include "ui/launch/OwnKernels.h"

#include "core/base/Folders.h"

#include <QDir>
#include <QStandardPaths>
#include <fmt/format.h>

namespace leash::ui::ownKernels {
namespace {

constexpr auto startingKernel =
    R"(// Each argument has a field in the form. Ctrl+Enter saves and runs, and Ctrl+R shows the results.
kernel void wave(global float *v, uint n, float turns)
{
    size_t i = get_global_id(0);
    if (i < n)
        v[i] = sinpi(2 * turns * i / n);
}
)";

fs::path ownFolder()
{
    return fs::path(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString())
        / "gpuleash/my-kernels";
}

} // namespace

bool isExample(const fs::path& path)
{
    return path.lexically_normal().parent_path() == (folders::data() / "kernels").lexically_normal();
}

bool isUnplaced(const fs::path& path)
{
    return isExample(path) || path.parent_path().parent_path() == ownFolder();
}

fs::path usualFolder(const fs::path& path)
{
    return isUnplaced(path) ? fs::path(QDir::currentPath().toStdString()) : path.parent_path();
}

fs::path makeFolder(const std::string& name)
{
    auto folder = ownFolder() / name;
    for (int number = 2; !fs::create_directories(folder); ++number)
        folder = ownFolder() / fmt::format("{}-{}", name, number);
    return folder;
}

fs::path makeKernel()
{
    const auto folder = makeFolder("kernel");
    auto path = folder / (folder.filename().string() + ".cl");
    replaceFile(path, startingKernel);
    return path;
}

} // namespace leash::ui::ownKernels
