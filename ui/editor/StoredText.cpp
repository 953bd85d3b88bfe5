#include "ui/editor/StoredText.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <QFile>
#include <QSaveFile>

namespace leash::ui {

StoredText StoredText::read(const fs::path& path)
{
    constexpr qint64 largest = 16 << 20;
    QFile file(path);
    if (!fs::is_regular_file(path) || !file.open(QIODevice::ReadOnly))
        throw badInput("{} is missing or cannot be read", path.string());
    if (file.size() > largest)
        throw badInput("{} is larger than {}", path.string(), formatBytes(largest));

    StoredText stored{file.readAll()};
    const auto marked = QStringConverter::encodingForData(stored.bytes);
    stored.hasByteOrderMark = marked.has_value();
    // Any bytes can be read as Latin-1, and written back unchanged.
    stored.encoding = marked.value_or(stored.bytes.isValidUtf8() ? QStringConverter::Utf8 : QStringConverter::Latin1);
    stored.text = QStringDecoder(stored.encoding)(stored.bytes);
    if (stored.text.contains(QChar::Null))
        throw badInput("{} is not text", path.string());
    return stored;
}

StoredText StoredText::with(const QString& newText) const
{
    QStringEncoder encoder(encoding,
                           hasByteOrderMark ? QStringConverter::Flag::WriteBom : QStringConverter::Flag::Default);
    const QByteArray encoded = encoder(newText);
    return encoder.hasError() ? StoredText{newText.toUtf8(), newText}
                              : StoredText{encoded, newText, encoding, hasByteOrderMark};
}

void StoredText::write(const fs::path& path) const
{
    QSaveFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit())
        throw badInput("{} cannot be saved: {}", path.string(), file.errorString().toStdString());
}

} // namespace leash::ui
