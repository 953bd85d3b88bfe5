#pragma once

#include <QPicture>
#include <QWidget>

namespace leash::ui {

/// The graphs and labels of `page` under a title, as lines and text. Its buttons are left out.
QPicture pictureOf(const QWidget& page, const QString& title);

enum class PictureFormat { Png, Pdf };

/// Asks for a file, and writes it in the background.
void exportPicture(QWidget* owner, const QPicture& picture, PictureFormat format);

} // namespace leash::ui
