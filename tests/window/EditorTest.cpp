#include "core/jobs/file/Examples.h"
#include "tests/window/Window.h"
#include "ui/editor/CodeView.h"
#include "ui/editor/OpenFiles.h"
#include "ui/launch/LaunchForm.h"

namespace leash::ui {
namespace {

constexpr auto fillKernel = "kernel void fill(global int *v)\n{\n    v[get_global_id(0)] = 1;\n}\n";
constexpr auto fillJob = "source = \"fill.cl\"\nglobal = 4\n[args]\nv = { count = 4, save = \"v.csv\" }\n";

/// QScintilla 2.14's own annotation() does not return the text.
QString annotationOf(const CodeView& code, unsigned long line)
{
    QByteArray text(code.SendScintilla(CodeView::SCI_ANNOTATIONGETTEXT, line), '\0');
    code.SendScintilla(CodeView::SCI_ANNOTATIONGETTEXT, line, static_cast<void*>(text.data()));
    return text;
}

class Editing : public Window {
protected:
    void openFill(const std::string& kernel = fillKernel)
    {
        sandbox.write("fill.cl", kernel);
        open(sandbox.write("fill.toml", fillJob));
        press(Qt::Key_E);
    }

    CodeView& code(const char* name = "fill.cl")
    {
        EXPECT_TRUE(soon([&] { return has(name) && !find<CodeView>(name).isReadOnly(); }));
        return find<CodeView>(name);
    }

    /// Selects the text and types over it.
    void retype(const QString& old, const QString& typed, const char* name = "fill.cl")
    {
        ASSERT_TRUE(code(name).findFirst(old, false, true, false, true));
        QTest::keyClicks(&code(name), typed);
    }

    bool says(const char* label, const QString& text)
    {
        return soon([&] {
            return std::ranges::any_of(window().findChildren<QLabel*>(label),
                                       [&](QLabel* each) { return each->isVisible() && each->text().contains(text); });
        });
    }

    void answer(const QString& text)
    {
        const auto buttons = find<OpenFiles>().current()->findChildren<QPushButton*>();
        const auto button =
            std::ranges::find_if(buttons, [&](auto* each) { return each->isVisible() && each->text() == text; });
        ASSERT_NE(button, buttons.end());
        (*button)->click();
    }

    static bool holds(const fs::path& file, const std::string& text)
    {
        return soon([&] { return tryReadFile(file).value_or("").find(text) != std::string::npos; });
    }
};

TEST_F(Editing, MarksErrorsAndFindingsOnTheirLinesAsTheyAreTyped)
{
    openFill();
    ASSERT_TRUE(says("checkStatus", "No findings"));
    retype("1;", "missing;");
    EXPECT_TRUE(soon([&] { return annotationOf(code(), 2).contains("missing"); }));
    EXPECT_EQ(find<QAction>("editor").text(), "Editor  • ✕ 1");

    retype("] = missing", " + 4] = 1");
    EXPECT_TRUE(soon([&] {
        return find<QListWidget>("findings").item(0)
            && find<QListWidget>("findings").item(0)->toolTip().contains("out-of-bounds");
    }));
    code().setCursorPosition(0, 0);
    press(Qt::Key_F8, Qt::NoModifier);
    EXPECT_EQ(code().SendScintilla(CodeView::SCI_GETCURRENTPOS), code().text().indexOf("v[get"));

    retype(" + 4", " ");
    EXPECT_TRUE(says("checkStatus", "No findings"));
    EXPECT_EQ(annotationOf(code(), 2), "");
    EXPECT_EQ(readFile("fill.cl"), fillKernel);
}

TEST_F(Editing, ChecksUnsavedHeadersAndGivesNewArgumentsFields)
{
    sandbox.write("one.h", "\nint one(void) { return 1; }\n");
    openFill(std::string("#include \"one.h\"\n") + fillKernel);
    retype("*v", "*v, float gain");
    EXPECT_TRUE(soon([&] { return has("gain"); }));
    retype("1;", "two;", "one.h");
    EXPECT_TRUE(soon([&] { return annotationOf(code("one.h"), 1).contains("two"); }));
}

TEST_F(Editing, RunningSavesFirstAndKeepsTheFilesEncoding)
{
    const std::string crlf =
        "kernel void fill(global int *v) // caf\xC3\xA9\r\n{\r\n    v[get_global_id(0)] = 1;\r\n}\r\n";
    const std::string latin1 = "kernel void fill(global int *v) { v[get_global_id(0)] = 1; } // caf\xE9\n";
    for (auto text : {"\xEF\xBB\xBF" + crlf, latin1}) {
        fs::remove("v.csv");
        openFill(text);
        fs::permissions("fill.cl", fs::perms::owner_all);
        EXPECT_TRUE(code().text().contains("café"));
        retype("1;", "7;");
        press(Qt::Key_Return);
        EXPECT_TRUE(holds("v.csv", "7\n7\n7\n7\n"));
        EXPECT_EQ(readFile("fill.cl"), text.replace(text.find("1;"), 1, "7"));
        EXPECT_EQ(fs::status("fill.cl").permissions(), fs::perms::owner_all);
        ASSERT_TRUE(jobEnds());
    }
}

TEST_F(Editing, UnsavedTextIsOnDiskWhileTheWindowIsStillOpen)
{
    openFill();
    retype("1;", "42;");
    const auto folder = folders::state() / "unsaved";
    ASSERT_TRUE(soon([&] { return fs::exists(folder) && !fs::is_empty(folder); }));
    ASSERT_TRUE(soon([&] { return tryReadFile(*fs::directory_iterator(folder)).value_or("").ends_with("42;\n}\n"); }));

    open();
    press(Qt::Key_E);
    EXPECT_TRUE(code().text().contains("= 42;"));
    EXPECT_TRUE(says("fileNotice", "not saved"));
    answer("Discard it");
    EXPECT_EQ(code().text(), fillKernel);
    EXPECT_TRUE(soon([&] { return fs::is_empty(folder); }));
}

TEST_F(Editing, NeitherSideIsLostWhenAFileIsSavedElsewhere)
{
    openFill();
    retype("1;", "2;");
    const auto theirs = std::string(fillKernel) + "// theirs\n";
    sandbox.write("fill.cl", theirs);
    press(Qt::Key_Return);
    ASSERT_TRUE(says("fileNotice", "saved elsewhere"));
    EXPECT_EQ(readFile("fill.cl"), theirs);
    EXPECT_EQ(listing(), "");

    answer("Keep mine");
    press(Qt::Key_S);
    EXPECT_TRUE(holds("fill.cl", "= 2;"));
}

TEST_F(Editing, FollowsAnotherEditorAndRunsAgainIfAsked)
{
    openFill();
    code();
    trigger("rerunOnSave");
    replaceFile("fill.cl", QString(fillKernel).replace("1;", "5;").toStdString());
    EXPECT_TRUE(holds("v.csv", "5\n"));
    EXPECT_TRUE(code().text().contains("= 5;"));
    EXPECT_TRUE(lists("1 done"));
}

TEST_F(Editing, AChangedExampleBecomesACopy)
{
    const auto source = fs::path(findJob("sine-chain")).replace_extension(".cl");
    const auto original = readFile(source);
    open();
    press(Qt::Key_E);
    retype("sin(", "cos(", "sine-chain.cl");
    press(Qt::Key_S);
    ASSERT_TRUE(says("fileNotice", "your copy"));
    const auto copy = find<LaunchForm>().path();
    EXPECT_TRUE(copy.string().starts_with(sandbox.path().string()));
    EXPECT_TRUE(holds(fs::path(copy).replace_extension(".cl"), "cos("));
    EXPECT_EQ(readFile(source), original);
}

TEST_F(Editing, ANewKernelIsSavedAsAJobThatRunsInATerminal)
{
    open();
    press(Qt::Key_N);
    ASSERT_TRUE(soon([&] { return has("turns"); }));
    type("n", "4");
    type("turns", "0");
    unfold("v");
    choose("v.init", "0, 1, 2…");
    type("v.expect", "0");
    press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    chooseFile(sandbox.path() / "my wave");
    ASSERT_TRUE(soon([&] { return find<LaunchForm>().path().filename() == "my wave.toml"; }));
    EXPECT_TRUE(fs::exists("my wave.cl"));
    EXPECT_EQ(sandbox.job("my wave.toml").report.at("checked"), Json{"v"});
}

TEST_F(Editing, OpensByDropDialogAndRecentList)
{
    openFill();
    const auto other = sandbox.write("a & b.cl", "kernel void other(global int *w) {}");
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(qtText(other.string()))});
    QDragEnterEvent enter({}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent drop({}, Qt::CopyAction, &files, Qt::LeftButton, {});
    for (auto* event : std::initializer_list<QEvent*>{&enter, &drop})
        QApplication::sendEvent(code().viewport(), event);
    EXPECT_TRUE(soon([&] { return has("w") && !has("fill.cl"); }));

    open();
    find<QMenu>("recent").actions().at(1)->trigger();
    EXPECT_TRUE(soon([&] { return has("fill.cl"); }));
    trigger("open");
    chooseFile(other);
    EXPECT_TRUE(soon([&] { return has("w"); }));
}

TEST_F(Editing, ANewKernelHasTheFocus)
{
    openFill();
    code();
    find<QLineEdit>("--global").setFocus();
    press(Qt::Key_N);
    ASSERT_TRUE(soon([&] { return has("turns"); }));
    EXPECT_TRUE(code("kernel.cl").hasFocus());
}

TEST_F(Editing, IndentsAsCodeIsTyped)
{
    const QString wanted = R"(kernel void fill(global int *v)
{
    for (int i = 0; i < 4; i++) // each {
        if (v[i] == '}')
            v[i] = 1;
    if (v[0]) {
        while (v[1])
            v[1]--;
    } else
        v[2] = 0;
    for (;;)
    {
        break;
    }
    v[3] = 0;
}
)";
    openFill();
    code().clear();
    for (const auto& line : wanted.chopped(1).split('\n')) {
        QTest::keyClicks(&code(), line.trimmed());
        QTest::keyClick(&code(), Qt::Key_Return);
    }
    EXPECT_EQ(code().text().toStdString(), wanted.toStdString());
}

TEST_F(Editing, CommentsLinesOutAndIn)
{
    openFill();
    code().setSelection(1, 0, 3, 0);
    code().setFocus();
    press(Qt::Key_Slash);
    EXPECT_EQ(code().text(1) + code().text(2) + code().text(3), "// {\n//     v[get_global_id(0)] = 1;\n}\n");
    EXPECT_TRUE(find<OpenFiles>().areUnsaved());
    press(Qt::Key_Slash);
    EXPECT_EQ(code().text(), fillKernel);

    find<OpenFiles>().setCurrentIndex(1);
    code("fill.toml").setCursorPosition(1, 3);
    press(Qt::Key_Slash);
    EXPECT_EQ(code("fill.toml").text(1), "# global = 4\n");
}

TEST_F(Editing, CompletesBuiltInsAndTheFilesWords)
{
    openFill();
    retype("kernel void fill", "get_local_s");
    ASSERT_TRUE(code().isListActive());
    QTest::keyClick(&code(), Qt::Key_Tab);
    QTest::keyClicks(&code(), " // get_");
    EXPECT_FALSE(code().isListActive());
    code().append("fillip");
    QTest::keyClicks(&code(), " fil");
    code().setFocus();
    press(Qt::Key_Space);
    QTest::keyClick(&code(), Qt::Key_Return);
    EXPECT_EQ(code().text(0).toStdString(), "get_local_size // get_ fillip(global int *v)\n");

    window().move(window().screen()->geometry().bottomRight());
    retype("1;", "get_l");
    EXPECT_FALSE(code().isListActive());
}

TEST_F(Editing, ZoomsEveryFileAndRemembersIt)
{
    openFill();
    const int usual = code().textHeight(0);
    code().setFocus();
    for (const auto key : {Qt::Key_Plus, Qt::Key_Equal, Qt::Key_Plus, Qt::Key_Minus})
        press(key);
    EXPECT_GT(code().textHeight(0), usual);
    window().close();
    open();
    EXPECT_EQ(code("fill.toml").zoom(), 2);
    press(Qt::Key_0);
    EXPECT_EQ(code().zoom(), 0);
}

TEST_F(Editing, FindsAndReplaces)
{
    openFill();
    code();
    press(Qt::Key_F);
    type("wanted", "global");
    press(Qt::Key_F3, Qt::NoModifier);
    EXPECT_EQ(code().SendScintilla(CodeView::SCI_GETSELECTIONSTART), code().text().lastIndexOf("global"));
    type("replacement", "local");
    trigger("replaceAll");
    EXPECT_EQ(code().text().count("local"), 2);
}

} // namespace
} // namespace leash::ui
