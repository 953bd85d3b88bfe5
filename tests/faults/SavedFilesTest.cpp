#include "core/jobs/file/DataFile.h"
#include "tests/faults/FaultTest.h"

namespace leash::test {
namespace {

using namespace std::string_literals;

std::string replacedIn(std::string text, std::string_view from, std::string_view to)
{
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

std::string asUtf16(const std::string& text)
{
    std::string bytes = "\xFF\xFE";
    for (const char c : replacedIn(text, "é", "\xE9"))
        bytes += {c, '\0'};
    return bytes;
}

/// The ways in which editors save one text.
const std::map<std::string, std::function<std::string(const std::string&)>> savings{
    {"clean", [](const std::string& text) { return text; }},
    {"windows", [](const std::string& text) { return "\xEF\xBB\xBF" + replacedIn(text, "\n", "\r\n") + "\r\n \r\n"; }},
    {"lone CR", [](const std::string& text) { return replacedIn(text, "\n", "\r"); }},
    {"Latin-1", [](const std::string& text) { return replacedIn(text, "é", "\xE9"); }}};

const std::string savedHeader = "// é\n#pragma once\n#define TWICE(x) \\\n ((x) * 2)\n";
const std::string savedKernel = "// é\n#include \"twice.h\"\nkernel void k(global float *v, uint n) { // é\n"
                                " for (uint i = 0; i < n; ++i) v[get_global_id(0)] += TWICE(1);\n}\n";
const std::string savedJob = "source = 'my k.cl'\nglobal = 2\n[args]\nn = 1000\n"
                             "v = { file = 'my data.csv', save = 'v.csv' }\n";
const std::string savedData = "é\n1.5\n2\n";

class SavedFiles : public FaultTest {
protected:
    /// Returns the job file.
    std::string saveAll(const fs::path& folder, const std::function<std::string(const std::string&)>& save) const
    {
        write(folder / "twice.h", save(savedHeader));
        write(folder / "my k.cl", save(savedKernel));
        write(folder / "my data.csv", save(savedData));
        return write(folder / "my job.toml", save(savedJob));
    }

    static std::string read(const std::string& name, std::string_view contents, const char* type = "float")
    try {
        const auto array = readDataFile(overwrite(name, contents), DataType::named(type).value(), std::nullopt);
        std::vector<std::string> numbers;
        for (std::uint64_t index = 0; index < array.numberCount(); ++index)
            numbers.push_back(formatNumber(array.at(index)));
        return fmt::format("{}", fmt::join(numbers, " "));
    } catch (const Error& error) {
        return error.what();
    }

    static std::string npy(const std::string& dictionary, const std::string& data, char version = 1)
    {
        const auto length = std::string{static_cast<char>(dictionary.size() + 1), 0, 0, 0};
        return "\x93NUMPY"s + version + '\0' + length.substr(0, version == 1 ? 2 : 4) + dictionary + '\n' + data;
    }

    static std::string npyOf(const std::string& type, const std::string& shape, const std::string& data,
                             const char* fortran = "False")
    {
        return npy(fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}", type, fortran, shape), data);
    }
};

TEST_F(SavedFiles, AJobGivesTheSameResultHoweverItWasSaved)
{
    for (const auto& [name, save] : savings) {
        SCOPED_TRACE(name);
        const auto file = saveAll(name == "Latin-1" ? "caf\xE9" : name + " é", save);
        const auto outcome = job(file, {"--out", name});
        ASSERT_EQ(outcome.status, 0) << outcome.errors;
        EXPECT_EQ(outcome.protection(), "resumable");
        EXPECT_EQ(readFile(name + "/v.csv"), "2001.5\n2002\n");

        const auto checked = gpuleash({"check", file, "--global", "3"});
        EXPECT_EQ(checked.status, 1) << checked.errors;
        EXPECT_THAT(checked.output, HasSubstr("    4 | for (uint i"));
    }
}

TEST_F(SavedFiles, AWrappedProgramsKernelIsCutHoweverItWasSaved)
{
    for (const auto& [name, save] : savings) {
        SCOPED_TRACE(name);
        saveAll(".", save);
        const auto outcome = gpuleash(
            {"run", "--slice", "min", "--report", "report.json", "--", besideUs("gpuleash-file-client"), "my k.cl"});
        EXPECT_EQ(outcome.output, "200\n") << outcome.errors;
        EXPECT_EQ(Json::parse(readFile("report.json"))["kernels"][0]["protection"], "resumable");
    }
}

TEST_F(SavedFiles, AnEncodingThatCannotBeReadIsNamed)
{
    for (const auto* name : {"my job.toml", "my k.cl", "my data.csv", "twice.h"}) {
        const auto file = saveAll(".", savings.at("clean"));
        write(name, asUtf16(readFile(name)));
        for (const auto* command : {"job", "check"}) {
            const auto outcome = gpuleash({command, file});
            EXPECT_NE(outcome.status, 0);
            EXPECT_THAT(outcome.output + outcome.errors, testing::AllOf(HasSubstr(name), HasSubstr("UTF-16")));
        }
    }
    EXPECT_THAT(job(write("a.toml", "# \xE9\n" + savedJob)).errors, HasSubstr("a.toml is not UTF-8"));
    EXPECT_THAT(job(write("a.toml", "source = “k.cl”")).errors, HasSubstr("1 | source = “k.cl”"));
}

TEST_F(SavedFiles, ParametersCanHaveAccents)
{
    makeJob("kernel void k(global int *v, int größe) { v[get_global_id(0)] = größe; }",
            "global = 'größe - 1'\n[args]\n'größe' = 3\nv = { count = 2, expect = 3 }");
    const auto outcome = job("k.toml");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

TEST_F(SavedFiles, CsvIsReadAsSpreadsheetsSaveIt)
{
    for (const auto* text : {"1.5,2\n-3,4\n\n\n", "x,y\r\n1.5,2\r\n-3,4\r\n", "1.5,2\r-3,4\r", "1.5,2\r\r\n-3,4\r\r\n",
                             "\"1.5\",\"2\"\n\"-3\",\"4\"", "Größe;L\xE4nge\n1,5;2\n-3;4,0\n;\n", "1.5\t2\n-3\t4",
                             "sep=;\nx1;x2\n\"1,5\";2\n-3;4", "Run 7\n\n\"x, in m\",y\n+1.5 , 2\n-3E+00,4.00,\n",
                             "# x,y\n1.5,2\n-3,4\n", "x\n1.5\n2\n-3\n4\n \n", "sep=;\r\n1,5\r\n2\r\n-3\r\n4\r\n"})
        EXPECT_EQ(read("a.csv", text), "1.5 2 -3 4") << text;
    EXPECT_EQ(read("a.csv", "sep=,\n1.5,2,3\n4,5,6\n"), "1.5 2 3 4 5 6");
    EXPECT_EQ(read("a.csv", "9007199254740993.00", "long"), "9007199254740993");
}

TEST_F(SavedFiles, WhatCouldBeMisreadIsRefusedByName)
{
    const std::vector<std::pair<std::string, std::string>> cases{
        {"x\n1,5\n2,5\n", "decimal commas"},
        {"1,5\n2\n", "a.csv:2: this row has 1 cell and the first has 2; make them equal, or write decimal points"},
        {"1.234;2,5\n", "'2,5' has another decimal mark"},
        {"\"1,234.5\"\n", "'1,234.5' is not a number"},
        {"−1\n2\n", "a.csv:1: '−1' is not a number"},
        {"#N/A\n2\n", "a.csv:1: '#N/A' is not a number"},
        {"1.5,,2\n", "'' is not a number"},
        {",x\n0,1.5\n1,2.5\n", "index=False"},
        {"1.5 2\n", "with commas between them"},
        {"x,y\n", "holds no data"}};
    for (const auto& [text, message] : cases)
        EXPECT_THAT(read("a.csv", text), HasSubstr(message));
    EXPECT_THAT(read("a.csv", "1,2,3\n4,5,6\n", "float2"), HasSubstr("rows of 3 numbers, but a float2 has 2"));
    EXPECT_THAT(read("a.txt", "1.5\n2.5\n"), HasSubstr("needs the ending .csv"));
    EXPECT_EQ(read("a.txt", "a\n", "uchar"), "97 10");
    EXPECT_THAT(read("a.xlsx", "PK\3\4"), HasSubstr("is an archive"));
    EXPECT_THAT(read("a.bin", npyOf("'<f4'", "()", "abcd")), HasSubstr("give it the ending .npy"));
}

TEST_F(SavedFiles, NpyIsConvertedExactly)
{
    const auto oneAndTwo = "\1\0\2\0"s;
    for (const auto& file : {npyOf("'<i2'", "(2,)", oneAndTwo), npyOf("'>u2'", "(2, 1)", "\0\1\0\2"s, "True"),
                             npyOf("'|u1'", "(1, 2)", "\1\2"), npyOf("'<f2'", "(2L,)", "\0\x3C\0\x40"s),
                             npyOf("'>f8'", "(2,)", "\x3F\xF0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0"s),
                             npy("{\"shape\":(2,),\"descr\":\"=i2\",\"fortran_order\":False}", oneAndTwo, 2),
                             npy("{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }", oneAndTwo, 3)}) {
        for (const auto* type : {"float", "ulong", "char2"})
            EXPECT_EQ(read("a.npy", file, type), "1 2") << file;
    }
    EXPECT_EQ(read("a.npy", npyOf("'|b1'", "()", "\1")), "1");
    EXPECT_EQ(read("a.npy", npyOf("'|u1'", "(1, 2, 2)", "\1\2\3\4"), "float4"), "1 2 3 4");
}

TEST_F(SavedFiles, NpyThatCannotBeIsRefusedByName)
{
    const std::vector<std::pair<std::string, std::string>> cases{
        {npyOf("'<i4'", "(1,)", "\1\0\0\1"s), "16777217 at index 0 would change as float"},
        {npyOf("'|u1'", "(2, 2)", "abcd", "True"), "Fortran order"},
        {npyOf("'<c8'", "(1,)", "abcdefgh"), "the type '<c8'"},
        {npyOf("'<M8[ns]'", "(1,)", "abcdefgh"), "the type '<M8[ns]'"},
        {npyOf("'|O'", "(1,)", "pickle"), "the type '|O'"},
        {npyOf("[('x', '<f4')]", "(1,)", "abcd"), "holds records"},
        {npyOf("'<f4'", "(0,)", ""), "holds no data"},
        {npyOf("'<f4'", "(-1,)", ""), "without a proper 'shape'"},
        {npyOf("'<f4'", "(2,)", "abcd"), "4 bytes of data where its header promises 8"},
        {npy("{}", "", 4), "version 4"},
        {"1,2\n", "is not a .npy file"}};
    for (const auto& [file, message] : cases)
        EXPECT_THAT(read("a.npy", file), HasSubstr(message));
    EXPECT_THAT(read("a.npy", npyOf("'|u1'", "(3, 2)", "abcdef"), "float3"), HasSubstr("rows of 2 numbers"));
}

} // namespace
} // namespace leash::test
