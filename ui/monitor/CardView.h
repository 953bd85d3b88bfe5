#pragma once

#include "ui/base/Widgets.h"
#include "ui/monitor/Chart.h"

#include <QTimer>

class QVBoxLayout;

namespace leash::ui {

/// One card: its name and state, over a chart of each quantity that it has a sensor for.
class CardView : public Tile {
    Q_OBJECT

public:
    explicit CardView(const Watched& card);

    /// Gives it a chart for any sensor that has turned up, and returns how many it has.
    int updateCharts();
    void setRowCount(int rows);

    /// `process` is the pid of one that gets lines of its own.
    void display(Span view, std::optional<int> process);
    void setChosen(bool isChosen);

signals:
    void clicked();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    void showState();
    void showCharts();

    const Watched& m_card;
    Label* m_name;
    Label* m_about;
    Label* m_state;
    QVBoxLayout* m_grid;
    std::map<Quantity, Chart*> m_charts;
    std::vector<std::vector<Chart*>> m_rows;
    Span m_view{Instant{}, Instant(1min)};
    std::optional<Duration> m_cursorAge;
    std::optional<int> m_process;
    bool m_isChosen = false;
    QTimer m_showSoon;
};

} // namespace leash::ui
