#pragma once

#include "ui/results/BufferPicture.h"

#include <QActionGroup>
#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QSpinBox;
class QStackedWidget;
class QToolButton;
class QTreeWidget;

namespace leash::ui {

class Label;
class HistogramView;
class LinePlot;
class NumberTable;
class PictureView;

/// One buffer as a picture, a line, a histogram, a table, or the places in which it is not as expected.
class BufferViews : public QWidget {
    Q_OBJECT

public:
    BufferViews();

    void display(const KeptBuffer& buffer);

    /// A function, for any thread, that makes an image of what is shown now: the picture at full size, or a plot.
    std::function<QImage()> imageMaker() const;

    /// Whether the buffer is itself the picture that is shown, so that it can be saved without any loss.
    bool showsOwnPixels() const;
    const BufferSelection& selection() const { return m_picture.selection; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    enum View { PictureTab, LineTab, HistogramTab, TableTab, DifferencesTab, TooLarge };

    void layOut();
    void applyChoices();
    void turnTo(View view);
    void listDifferences();
    void goTo(std::uint64_t element, std::size_t component);

    KeptBuffer m_buffer;
    BufferPicture m_picture;
    QActionGroup m_tabs{this};
    QWidget* m_tabRow;
    QToolButton* m_tabMenu; // in place of the row, where that would be crushed
    QStackedWidget* m_stack;
    PictureView* m_pictureView;
    LinePlot* m_line;
    HistogramView* m_histogram;
    NumberTable* m_table;
    QTreeWidget* m_differences;
    QComboBox* m_component;
    QSpinBox* m_width;
    QCheckBox* m_logarithmic;
    QLineEdit* m_goTo;
    Label* m_readout;
};

} // namespace leash::ui
