#pragma once

#include "ui/base/Theme.h"

#include <QTreeWidget>

namespace leash::ui {

/// Rows of plain text, each cell in a tone, that look like the list of jobs.
class ToneTable : public QTreeWidget {
public:
    struct Heading {
        QString title;
        QString widest; // what the column has room for; the one without it takes the rest
        bool isFigure = false;
    };

    struct Cell {
        QString text;
        Tone tone = Tone::Text;
        QString toolTip;
    };

    ToneTable(const QString& name, const std::vector<Heading>& headings);

    /// Rows that are there are changed in place, so the selection and the scroll position stay.
    void setRows(const std::vector<std::vector<Cell>>& rows);

    /// Shown while there are no rows.
    void setPlaceholder(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_placeholder;
};

} // namespace leash::ui
