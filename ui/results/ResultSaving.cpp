#include "ui/results/ResultSaving.h"

#include "core/base/Error.h"
#include "core/jobs/file/DataFile.h"

#include <QBuffer>
#include <QImage>

namespace leash::ui {

void savePicture(const QImage& image, const fs::path& path)
{
    QBuffer png;
    if (!image.save(&png, "PNG"))
        throw badInput("{}: the picture is too large for a PNG file; choose another width", path.string());
    replaceFile(path, png.data().toStdString());
}

void saveBuffer(const KeptBuffer& buffer, const fs::path& path)
{
    std::vector<std::uint64_t> shape;
    if (buffer.width && buffer.count % *buffer.width == 0)
        shape = {buffer.count / *buffer.width, *buffer.width};
    checkCanSave(path, buffer.type, shape);
    StagedFile file(path);
    writeDataFile(file, path, {buffer.type, std::string(buffer.elements(0, buffer.count))}, shape);
    file.commit();
}

} // namespace leash::ui
