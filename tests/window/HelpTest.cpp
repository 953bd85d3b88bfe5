#include "tests/window/Window.h"
#include "ui/help/ManualPage.h"

namespace leash::ui {
namespace {

using HelpTest = Window;

TEST_F(HelpTest, TheManualOpensAtWhatIsInViewAndCanBeSearched)
{
    open();
    press(Qt::Key_H);
    press(Qt::Key_F1, Qt::NoModifier);
    auto& page = find<QTextBrowser>("manualPage");
    EXPECT_TRUE(soon([&] { return page.toPlainText().startsWith("History"); }));
    trigger("keys");
    ASSERT_TRUE(soon([&] { return page.source().fragment() == "keys"; }));
    const auto keys = page.document()->find(QRegularExpression("^Keys$"));
    EXPECT_TRUE(page.viewport()->rect().contains(page.cursorRect(keys).center()));

    find<QLineEdit>("manualSearch").setText("NODE_EXPORTER");
    EXPECT_EQ(page.source().fileName(), "telemetry.md");
    EXPECT_TRUE(soon([&] { return page.textCursor().selectedText() == "node_exporter"; }));
    EXPECT_TRUE(find<QListWidget>("manualContents").item(1)->isHidden());
}

TEST_F(HelpTest, EveryLinkInTheManualLeadsToAPageAndAHeading)
{
    ManualPage page;
    std::map<QString, QStringList> anchors;
    QList<QUrl> links;
    for (const auto& name : QDir(":/manual/docs").entryList() + QStringList{"../README.md", "../CONTRIBUTING.md"}) {
        const auto url = ManualPage::urlOf(name);
        page.setSource(url);
        for (auto block = page.document()->begin(); block.isValid(); block = block.next()) {
            for (const auto& range : block.textFormats()) {
                anchors[url.path()] << range.format.anchorNames();
                if (const auto link = url.resolved(range.format.anchorHref());
                    link != url && link.path().endsWith(".md"))
                    links << link;
            }
        }
    }
    EXPECT_GT(links.size(), 50);
    for (const auto& link : links) {
        EXPECT_TRUE(link.scheme() != "qrc"
                    || (anchors.contains(link.path())
                        && (!link.hasFragment() || anchors[link.path()].contains(link.fragment()))))
            << link.toString().toStdString();
    }
}

TEST_F(HelpTest, TheDoctorReportsAndLeavesNoJob)
{
    open();
    trigger("doctor");
    ASSERT_TRUE(soon([&] { return !find<QLabel>("doctorStatus").text().startsWith("Checking"); }));
    EXPECT_TRUE(find<QPlainTextEdit>("doctorReport").toPlainText().contains("the layer attaches"));
    EXPECT_TRUE(test::Sandbox::gpuleash({"jobs", "--all", "--json"}).json().at("jobs").empty());
    EXPECT_TRUE(test::Sandbox::gpuleash({"history", "--json"}).json().at("jobs").empty());
}

} // namespace
} // namespace leash::ui
