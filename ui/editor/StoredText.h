#pragma once

#include "core/base/Files.h"

#include <QString>
#include <QStringConverter>

namespace leash::ui {

/// A text file as it is on disk, so that it can be written back in the same encoding.
struct StoredText {
    QByteArray bytes;
    QString text;
    QStringConverter::Encoding encoding = QStringConverter::Utf8;
    bool hasByteOrderMark = false;

    /// Throws if the file cannot be read, is too large, or is not text.
    static StoredText read(const fs::path& path);

    /// In this one's encoding, or in UTF-8 if that cannot hold the new text.
    StoredText with(const QString& newText) const;

    /// Replaces the file whole, keeping its permissions. Throws if that fails.
    void write(const fs::path& path) const;
};

} // namespace leash::ui
