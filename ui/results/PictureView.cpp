#include "ui/results/PictureView.h"

#include "ui/base/Widgets.h"
#include "ui/results/BufferList.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr double largestElement = 64; // in pixels
constexpr int scaleBarWidth = 10;
constexpr int scaleGap = 10;

} // namespace

PictureView::PictureView()
{
    setAccessibleName(tr("Picture"));
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setCursor(Qt::CrossCursor);
}

void PictureView::display(const BufferPicture& picture)
{
    if (!picture.selection.hasLayoutOf(m_picture.selection)) {
        m_zoom = 1;
        m_image = {};
    }
    m_picture = picture;
    refresh();
}

QRectF PictureView::frame() const
{
    const int scaleWidth =
        m_picture.isInColor() ? 0 : 2 * scaleGap + scaleBarWidth + fontMetrics().horizontalAdvance("-0.0000000");
    return QRectF(0, 0, std::max(width() - scaleWidth, 1), std::max(height(), 1));
}

QTransform PictureView::toScreen() const
{
    const QSizeF size = m_picture.rect().size();
    const double scale = m_zoom * std::min(frame().width() / size.width(), frame().height() / size.height());
    return QTransform::fromTranslate(frame().center().x(), frame().center().y())
        .scale(scale, scale)
        .translate(-m_center.x(), -m_center.y());
}

void PictureView::zoomBy(double factor, QPointF around)
{
    const auto fixed = toScreen().inverted().map(around);
    m_zoom = std::max(1.0, m_zoom * std::min(factor, largestElement / toScreen().m11()));
    panBy(around - toScreen().map(fixed));
}

void PictureView::panBy(QPointF pixels)
{
    m_center -= pixels / toScreen().m11();
    refresh();
}

void PictureView::refresh()
{
    if (!isVisible() || !m_picture.selection.buffer.contents)
        return;
    const auto whole = m_picture.rect();
    const double scale = toScreen().m11();
    const auto keepInView = [scale](double center, double elements, double pixels) {
        const double half = std::min(pixels / scale, elements) / 2;
        return std::clamp(center, half, elements - half);
    };
    m_center = {keepInView(m_center.x(), whole.width(), frame().width()),
                keepInView(m_center.y(), whole.height(), frame().height())};

    const auto part = toScreen().inverted().mapRect(frame()).intersected(whole).toAlignedRect() & whole;
    const int step = static_cast<int>(std::ceil(1 / (scale * devicePixelRatio())));
    m_work.run([picture = m_picture, part, step] { return picture.render(part, step); },
               [this, part](QImage image) {
                   m_image = std::move(image);
                   m_imageCovers = part;
                   update();
               });
    update();
}

void PictureView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setFont(scaledFont(0.88));
    painter.setPen(colorOf(Tone::Muted, palette()));
    if (m_image.isNull()) {
        painter.drawText(rect(), Qt::AlignCenter, tr("Reading…"));
        return;
    }
    if (!m_picture.isInColor())
        drawScale(painter, toScreen().mapRect(QRectF(m_picture.rect())) & frame());
    painter.setClipRect(frame());
    painter.drawImage(toScreen().mapRect(m_imageCovers), m_image);
}

void PictureView::drawScale(QPainter& painter, const QRectF& beside) const
{
    const QRect bar(qRound(beside.right()) + scaleGap, height() / 8, scaleBarWidth, height() * 3 / 4);
    for (int y = 0; y < bar.height(); ++y)
        painter.fillRect(bar.left(), bar.bottom() - y, bar.width(), 1, m_picture.colorAt(1.0 * y / bar.height()));
    const auto [least, most] = m_picture.range();
    const QRect labels(QPoint(bar.right() + 5, bar.top()), QPoint(width(), bar.bottom()));
    painter.drawText(labels, Qt::AlignTop, shortText(most));
    painter.drawText(labels, Qt::AlignBottom, shortText(least));
    if (!m_picture.selection.buffer.summary().isAllFinite()) {
        painter.setPen(colorOf(Tone::Bad, palette()));
        painter.drawText(bar.left(), bar.bottom() + painter.fontMetrics().height() + 2, tr("■ NaN, inf"));
    }
}

void PictureView::wheelEvent(QWheelEvent* event)
{
    zoomBy(std::pow(1.4, event->angleDelta().y() / 120.0), event->position());
}

void PictureView::mousePressEvent(QMouseEvent* event)
{
    m_grabbed = event->position();
}

void PictureView::mouseMoveEvent(QMouseEvent* event)
{
    if (event->buttons().testFlag(Qt::LeftButton))
        panBy(event->position() - std::exchange(m_grabbed, event->position()));
    const auto at = toScreen().inverted().map(event->position());
    const QPoint place(qFloor(at.x()), qFloor(at.y()));
    const auto element = place.y() * m_picture.selection.columns() + place.x();
    if (m_picture.rect().contains(place) && element < m_picture.selection.buffer.count)
        emit pointedAt(element);
}

void PictureView::keyPressEvent(QKeyEvent* event)
{
    const double stride = frame().height() / 4;
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoomBy(2, frame().center()); break;
    case Qt::Key_Minus: zoomBy(0.5, frame().center()); break;
    case Qt::Key_Home: zoomBy(0, {}); break;
    case Qt::Key_Left: panBy({stride, 0}); break;
    case Qt::Key_Right: panBy({-stride, 0}); break;
    case Qt::Key_Up: panBy({0, stride}); break;
    case Qt::Key_Down: panBy({0, -stride}); break;
    default: event->ignore();
    }
}

} // namespace leash::ui
