#pragma once

#include "ui/results/BufferSelection.h"

#include <QAbstractScrollArea>

namespace leash::ui {

/// A buffer's numbers, with those that are not as expected in red. It keeps nothing for each row, where a QTableView
/// would need most of a gigabyte for 10^8 of them.
class NumberTable : public QAbstractScrollArea {
    Q_OBJECT

public:
    NumberTable();

    void display(const BufferSelection& selection);
    void goTo(std::uint64_t element, std::size_t component = 0);

signals:
    void pointedAt(std::uint64_t element);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct NumberPlace {
        std::uint64_t element = 0;
        std::size_t component = 0;
    };

    /// With a width, a row has that many elements. Without, it has one. Each takes a column for each component shown.
    QSize cellCounts() const;
    std::optional<NumberPlace> placeOf(QPoint cell) const;
    QString headingOf(int column) const;
    QSize cellSize() const;
    int gutter() const;
    void fitScrollBars();
    void moveTo(QPoint cell);

    BufferSelection m_selection;
    std::vector<std::size_t> m_components;
    QPoint m_current;
};

} // namespace leash::ui
