#include "ui/graphs/Picture.h"

#include "core/base/Files.h"
#include "ui/base/Background.h"
#include "ui/base/Dialogs.h"
#include "ui/graphs/Plot.h"

#include <QBuffer>
#include <QFileDialog>
#include <QLabel>
#include <QMessageBox>
#include <QPdfWriter>

namespace leash::ui {
namespace {

constexpr int pngScale = 2;

QByteArray encodePicture(const QPicture& picture, PictureFormat format)
{
    const auto size = picture.boundingRect().size();
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    if (format == PictureFormat::Pdf) {
        QPdfWriter writer(&bytes);
        writer.setCreator("GPU Leash");
        writer.setResolution(picture.logicalDpiX());
        writer.setPageSize(QPageSize(QSizeF(size) / picture.logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        QPainter(&writer).drawPicture(0, 0, picture);
    } else {
        QImage image(size * pngScale, QImage::Format_RGB32);
        QPainter painter(&image);
        painter.scale(pngScale, pngScale);
        painter.drawPicture(0, 0, picture);
        painter.end();
        image.save(&bytes, "PNG");
    }
    return bytes.data();
}

} // namespace

QPicture pictureOf(const QWidget& page, const QString& title)
{
    const int titleHeight = page.fontMetrics().height() * 2;
    const QRect all(0, 0, page.width(), page.height() + titleHeight);
    QPicture picture;
    QCPPainter painter(&picture);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNonCosmetic);
    painter.fillRect(all, colorOf(Tone::Surface, page.palette()));
    painter.setFont(scaledFont(1.1, QFont::DemiBold));
    painter.setPen(colorOf(Tone::Text, page.palette()));
    painter.drawText(QRect(12, 6, all.width() - 24, titleHeight - 6), Qt::AlignVCenter, title);

    for (auto* child : page.findChildren<QWidget*>()) {
        if (!child->isVisibleTo(&page))
            continue;
        painter.save();
        painter.translate(child->mapTo(&page, QPoint(0, titleHeight)));
        if (auto* plot = qobject_cast<Plot*>(child)) {
            plot->print(painter);
        } else if (const auto* label = qobject_cast<QLabel*>(child)) {
            painter.setFont(label->font());
            painter.setPen(label->palette().windowText().color());
            painter.drawText(label->rect(), static_cast<int>(label->alignment()), label->text());
        }
        painter.restore();
    }
    painter.end();
    picture.setBoundingRect(all);
    return picture;
}

void exportPicture(QWidget* owner, const QPicture& picture, PictureFormat format)
{
    const QString suffix = format == PictureFormat::Pdf ? "pdf" : "png";
    const auto warn = [owner](const QString& failure) {
        auto* box = new QMessageBox(QMessageBox::Warning, QObject::tr("Export graphs"), failure, QMessageBox::Ok,
                                    owner->window());
        box->setTextFormat(Qt::PlainText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->open();
    };
    askWhereToSave(owner, QObject::tr("Export graphs"), "graphs." + suffix.toStdString(),
                   {QObject::tr("%1 files (*.%2)").arg(suffix.toUpper(), suffix)}, [=](const fs::path& path) {
                       const auto write = [=] { replaceFile(path, encodePicture(picture, format).toStdString()); };
                       tryInBackground(owner, write, [] {}, warn);
                   });
}

} // namespace leash::ui
