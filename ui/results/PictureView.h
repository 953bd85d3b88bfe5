#pragma once

#include "ui/base/Background.h"
#include "ui/results/BufferPicture.h"

#include <QWidget>

namespace leash::ui {

/// A picture beside its scale, to zoom with the wheel and to drag. Only what is in view is rendered, in the background.
class PictureView : public QWidget {
    Q_OBJECT

public:
    PictureView();

    void display(const BufferPicture& picture);
    bool isBusy() const { return m_work.isBusy(); }

signals:
    void pointedAt(std::uint64_t element);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent*) override { refresh(); }
    void showEvent(QShowEvent*) override { refresh(); }
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent*) override { zoomBy(0, {}); }
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF frame() const;
    QTransform toScreen() const;
    void zoomBy(double factor, QPointF around);
    void panBy(QPointF pixels);
    void refresh();
    void drawScale(QPainter& painter, const QRectF& beside) const;

    BufferPicture m_picture;
    double m_zoom = 1; // at which all of it just fits
    QPointF m_center;  // in elements
    QPointF m_grabbed;
    QImage m_image;
    QRectF m_imageCovers;
    NewestWork m_work;
};

} // namespace leash::ui
