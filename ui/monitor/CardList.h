#pragma once

#include "ui/monitor/CardView.h"

#include <QScrollArea>

namespace leash::ui {

/// Every card, one over the other, with their charts in as many rows as suit the room. A click chooses a card.
class CardList : public QScrollArea {
    Q_OBJECT

public:
    explicit CardList(Monitor& monitor);

    void display(Span view, const std::optional<ProcessKey>& selected);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void updateCards(Span view);
    void arrange();

    Monitor& m_monitor;
    QVBoxLayout* m_column;
    Label* m_placeholder;
    std::map<std::string, CardView*> m_cards;
};

} // namespace leash::ui
