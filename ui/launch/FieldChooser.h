#pragma once

#include <QComboBox>
#include <QWheelEvent>

namespace leash::ui {

/// A combo box for the launch form, where the wheel is meant to scroll and must not change a value on its way.
class FieldChooser : public QComboBox {
public:
    FieldChooser()
    {
        setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
        setFocusPolicy(Qt::StrongFocus);
    }

protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace leash::ui
