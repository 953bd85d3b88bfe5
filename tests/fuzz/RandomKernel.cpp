#include "tests/fuzz/RandomKernel.h"

#include <fmt/format.h>

#include <array>
#include <random>
#include <vector>

namespace leash::test {
namespace {

class Generator {
public:
    explicit Generator(std::uint64_t seed)
        : m_random(seed)
        , m_name(fmt::format("k{}", seed))
    {
    }

    RandomKernel generate()
    {
        for (auto count = below(4); count > 0; --count)
            addHelper();
        m_source += kernel();

        const std::array<std::array<unsigned, 3>, 6> locals{
            {{1, 1, 1}, {4, 1, 1}, {7, 1, 1}, {40, 1, 1}, {4, 3, 1}, {2, 2, 2}}};
        const auto local = locals.at(below(locals.size()));
        const std::size_t dimensions = local[2] > 1 ? 3 : local[1] > 1 ? 2 : 1;
        RandomKernel result{.source = m_source, .items = 1, .groupSize = local[0] * local[1] * local[2]};
        for (std::size_t d = 0; d < dimensions; ++d) {
            const auto global = local.at(d) * (1 + below(dimensions == 1 ? 6 : 3));
            result.items *= global;
            result.global += fmt::format("{}, ", global);
            result.local += fmt::format("{}, ", local.at(d));
            result.offset += fmt::format("{}, ", below(2) * below(100));
        }
        return result;
    }

private:
    /// What the code being written may do.
    struct Scope {
        std::vector<std::string> readable{"h", "g", "n"};
        int depth = 0;
        unsigned repeats = 1; // how often it can run, at most
        bool inKernel = false;
        bool inLoop = false;
        bool mayReturn = false;
        bool mayLoopLong = true;
    };
    struct Helper {
        std::string name;
        unsigned cost = 1;
    };

    static constexpr unsigned mostTrips = 5;
    static constexpr unsigned mostRepeats = 700;

    unsigned below(std::size_t limit) { return static_cast<unsigned>(m_random() % limit); }
    std::string fresh(std::string_view stem) { return fmt::format("{}{}", stem, ++m_serial); }
    std::string_view oneOf(std::initializer_list<std::string_view> choices)
    {
        return choices.begin()[below(choices.size())];
    }

    /// In a pattern, $e is an expression, $c a condition, $k a constant, $t a trip count, $b a block's statements, and
    /// $v the given variable. They are filled from left to right, which function arguments would not guarantee.
    std::string fill(std::string_view pattern, const Scope& scope, const std::string& variable = "",
                     const Scope* inner = nullptr)
    {
        std::string text;
        for (std::size_t i = 0; i < pattern.size(); ++i) {
            switch (pattern[i] == '$' ? pattern[++i] : '\0') {
            case 'e': text += expression(scope); break;
            case 'c': text += fill(oneOf({"($e & 1)", "$e % 3 == 0", "($e & 12) != 0", "$e % 5 < 2"}), scope); break;
            case 'k': text += fmt::format("{}u", 1 + below(1000)); break;
            case 't': text += fill(oneOf({"n", "(n + 1)", "(n + $e % 3)", "($e % (n + 3))"}), scope); break;
            case 'b': text += statements(inner ? *inner : deeper(scope)); break;
            case 'v': text += variable; break;
            default: text += pattern[i];
            }
        }
        return text;
    }

    static Scope deeper(Scope scope)
    {
        ++scope.depth;
        return scope;
    }

    const Helper* affordableHelper(const Scope& scope)
    {
        const auto* helper = m_helpers.empty() || !scope.mayLoopLong ? nullptr : &m_helpers[below(m_helpers.size())];
        if (!helper || helper->cost * scope.repeats > mostRepeats || m_calls >= 4)
            return nullptr;
        ++m_calls;
        m_cost = std::max(m_cost, helper->cost * scope.repeats);
        return helper;
    }

    std::string expression(const Scope& scope)
    {
        if (m_nesting >= 3 || below(3) == 0)
            return scope.readable[below(scope.readable.size())];
        ++m_nesting;
        std::string text;
        if (const auto* helper = below(4) == 0 ? affordableHelper(scope) : nullptr) {
            text = fill("$v($e, n, 0)", scope, helper->name);
        } else if (scope.inKernel && below(2) == 0) {
            text = fill(oneOf({"a[$e % 6]",
                               "*p",
                               "p[$e % 2]",
                               "*q",
                               "record.low",
                               "(uint)(record.wide >> 20)",
                               "word.bytes[$e % 4]",
                               "lanes.y",
                               "as_uint(f)",
                               "(uint)flag",
                               "in[$e % 8]",
                               "(uint)get_group_id($e % 3)",
                               "(uint)get_global_size(0)",
                               "(uint)get_global_id(1)",
                               "(uint)get_num_groups($e % 3)",
                               "(uint)get_global_offset(0)",
                               "(uint)small",
                               "lanes.zzx.y",
                               "as_uchar4(word.whole).z",
                               "vload2(0, a + $e % 4).y",
                               "as_uint2(record.wide).y",
                               "(&record)->low",
                               "(uint)sizeof(a)",
                               "shuffle(lanes.xyzz, (uint2)((uint)$e)).x",
                               "convert_uint4(quad).z",
                               "BIG($e)"}),
                        scope);
        } else {
            text = fill(oneOf({"($e + $e)", "($e ^ $k)", "STIR($e, $e)", "($e * $k)", "($e >> 3)", "($c ? $e : $e)",
                               "(uint)($c && $c)", "(uint)($c || $c)", "min((uint)$e, (uint)$e)", "TABLE[$e % 4]",
                               "((uint2)((uint)$e, (uint)$e)).y", "(uint)as_int((uint)$e)", "((void)$e, $e)",
                               "select((uint)$e, (uint)$e, (uint)$e & 1)", "((Record){1, 2, $e}).low"}),
                        scope);
        }
        --m_nesting;
        return text;
    }

    std::string assignment(const Scope& scope)
    {
        if (const auto* helper = below(6) == 0 ? affordableHelper(scope) : nullptr)
            return fill(scope.inKernel ? oneOf({"h += $v(h, n, &g);", "g ^= $v(h, n, p);"}) : "h += $v(h, n, &g);",
                        scope, helper->name);
        if (!scope.inKernel || below(2) == 0)
            return fill(oneOf({"h = STIR(h, $e);", "g += $e;", "h ^= $e;", "g = g * 33 + h;"}), scope);
        return fill(oneOf({"a[$e % 6] += $e;",
                           "*p ^= $e;",
                           "p = $c ? a + $e % 5 : b + 1;",
                           "p = b;",
                           "*q += $e;",
                           "q = row + $e % 8;",
                           "record.wide = record.wide * 6364136223846793005UL + $e;",
                           "record.low = $e;",
                           "word.whole += $e;",
                           "word.bytes[1] ^= (uchar)$e;",
                           "lanes = lanes.yzx + (uint3)((uint)$e, 1, 2);",
                           "flag = !flag;",
                           "small -= (char)($e & 15) - (small < 0 ? 20 : 0);",
                           "f = f * 0.5f + (float)($e & 255) * 0.37f;",
                           "product = f * 0.75f;",
                           "f = product - (float)($e & 7);",
                           "atomic_add(tally, (uint)$e);",
                           "record = (Record){(uchar)$e, record.wide + 1, $e};",
                           "lanes.zx = (uint2)((uint)$e, h);",
                           "vstore2((uint2)(g, (uint)$e), 0, b);",
                           "((uchar *)a)[$e % 24] += 3;",
                           "f = as_float(0x3f800000u | ((uint)$e >> 9));",
                           "quad = (float4)($e & 63);",
                           "quad = quad.wxyz * 0.5f + (float4)(h & 7);",
                           "lanes ^= (uint3)(g);",
                           "BIG(g) += $e;",
                           "SWAP(a[1], g);",
                           "absorb(&record, $e);"}),
                    scope);
    }

    std::string loop(const Scope& scope)
    {
        const auto counter = fresh("i");
        auto inner = deeper(scope);
        inner.inLoop = true;
        inner.repeats *= mostTrips;
        inner.readable.push_back("(uint)" + counter);
        m_cost = std::max(m_cost, inner.repeats);
        if (!scope.mayLoopLong || below(8) == 0)
            return fill(oneOf({"for (int $v = 0; $v < 3; $v++) {$b}",
                               "\n#pragma unroll\nfor (uint $v = 0; $v < 2; ++$v) {$b}"}),
                        scope, counter, &inner);

        // What a loop's head evaluates is evaluated in every iteration.
        auto head = scope;
        head.repeats = inner.repeats;
        return fill(
            oneOf({"for (uint $v = 0; $v < n; $v++) {$b}", "for (uint $v = 0; $v < $t; $v++) {$b}",
                   "{ const uint $v_end = $t; for (size_t $v = 1; $v <= $v_end; $v += 2) {$b} }",
                   "for (int $v = (int)$t; $v > 0; --$v) {$b}", "for (long $v = n; $v >= -1; $v -= n) {$b}",
                   "for (uint $v = 0; $v != n && ($c); $v++) {$b}", "{ uint $v = $t; while ($v--) {$b} }",
                   "{ uint $v = 0; while ($v < n) { $v++; $b} }", "{ uint $v = 0; do {$b} while (++$v < $t); }",
                   "{ uint $v = 0; for (;;) { if (++$v > n) break; $b} }", "FOR_EACH($v, n + 1) {$b}",
                   "for (uint $v = 0, $v_also = h; $v < n; $v++, $v_also += $e) { g ^= $v_also; $b}",
                   "for (uchar $v = 250; $v != (uchar)(250 + n); $v++) {$b}",
                   "for (uint $v = h % 3; $v < 3 * n; $v += 3) {$b}", "for (uint $v = 1; $v < 4 * n; $v *= 2) {$b}",
                   "{ uint $v = 0; while ($v < 4 && TABLE[$v] % 3 != g % 4) { $v++; $b} g += $v; }",
                   "{ for (uint $v = 0; $v < n; $v++) { if ($c) goto $v_found; $b} g++; $v_found:; }"}),
            head, counter, &inner);
    }

    std::string statement(Scope& scope)
    {
        const bool mayNest = scope.depth < 4 && m_budget > 0;
        const auto roll = below(16);
        if (roll < 5 && mayNest && scope.repeats * mostTrips <= mostRepeats)
            return loop(scope);
        if (roll < 7 && mayNest)
            return fill(oneOf({"if ($c) {$b}", "if ($c) {$b} else {$b}", "do {$b} while (0);"}), scope);
        if (roll == 7 && mayNest)
            return fill(oneOf({"switch ($e % 5) { case 0: {$b} case 1: g++; break; default: {$b} break; case 3: {$b} }",
                               "switch ($e & 3) { case 0: {$b} break; case 1: g /= h | 1; break; case 2: h += TABLE[g "
                               "% 4]; break; case 3: {$b} }",
                               "{ uint $v[260]; $v[0] = g; $v[259] = h; {$b} h += $v[g % 2 * 259]; }"}),
                        scope, fresh("table"));
        if (roll == 11 && scope.inKernel)
            return fill(oneOf({"switch (h & 3) { case 0: *q += 3; break; case 1: g *= in[g % 8]; break; "
                               "case 2: g /= h | 1; break; case 3: h ^= row[g % 8]; }",
                               "for (uint $v = get_local_id(0); $v < 1; $v += get_local_size(0)) *q += $e;"}),
                        scope, fresh("j"));
        if (roll == 8 && scope.inLoop)
            return fill(oneOf({"if ($c) break;", "if ($c) continue;"}), scope);
        if (roll == 9 && scope.mayReturn && below(2) == 0)
            return fill(scope.inKernel ? "if ($e % 7 == 0) { out[item] = h; return; }" : "if ($c) return h + g;",
                        scope);
        if (roll == 10) {
            const auto name = fresh("t");
            auto text = fill(oneOf({"uint $v = $e;", "const uint $v = $e;",
                                    "const uint $v_first = $e, $v = $v_first + 1;", "ushort $v = n * $k;"}),
                             scope, name);
            scope.readable.push_back("(uint)" + name);
            return text;
        }
        return assignment(scope);
    }

    std::string statements(Scope scope)
    {
        std::string text = "\n";
        for (auto count = 1 + below(3); count > 0; --count, --m_budget)
            text += statement(scope) + '\n';
        return text;
    }

    /// Work-items pass data through local memory. Whatever one pattern reads, the next is free to write.
    std::string exchange(const Scope& scope)
    {
        if (m_hasCells && below(3) != 0)
            return fill(cellPattern(), scope, fresh("j")) + '\n';
        return fill(
            oneOf({"shared[l] = h; SYNC; g += shared[(l + $k) % size]; SYNC;\n", "h += pass_on(shared, l, size, g);\n",
                   "SYNC; g ^= marks[(l + 1) % size]; SYNC; marks[l] += (uchar)h;\n",
                   ("shared[l] = $e; SYNC; for (uint $v = 32; $v > 0; $v >>= 1) { "
                    "if (l < $v && l + $v < size) shared[l] += shared[l + $v]; SYNC; } g += shared[0]; SYNC;\n"),
                   "h ^= scan(shared, l, size, g);\n"}),
            scope, fresh("j"));
    }

    /// The ways in which image filters, histograms and searches use a group's `cells`, `total` and `scale`.
    std::string_view cellPattern()
    {
        return oneOf(
            {"if (l == $k % size) {$b total += h; } SYNC; g += total; SYNC;",
             ("if (l == 0) { uint $v = 0; while ($v < 4 && cells[$v] % 4) $v++; if ($c) scale = 1; else { "
              "scale = 0.25f * $v; for ($v++; $v < n + 3; $v++) cells[$v] += cells[$v - 1]; } } SYNC; "
              "f = scale * (cells[l] & 255); SYNC;"),
             ("if (l == size - 1) for (uint $v = 0; $v < size; $v++) total = STIR(total, cells[$v]); SYNC; h += total; "
              "SYNC;"),
             "for (uint $v = l; $v < n * size; $v += size) atomic_inc(&cells[$e % 128]); SYNC; g += cells[l]; SYNC;",
             ("for (uint $v = l + size; $v < n * size; $v += size) cells[l] += cells[$v]; SYNC; "
              "h += cells[(l + 1) % size]; SYNC;"),
             ("for (uint $v = l; $v < 2 * n; $v += size) cells[size + $v] = $e; cells[l] = h; SYNC; "
              "for (uint $v = 0; $v <= 2 * n; $v++) g += cells[l + $v]; SYNC;"),
             ("for (uint $v = size; $v > 1; $v = ($v + 1) / 2) { if (l < $v / 2) cells[l] ^= cells[$v - 1 - l]; SYNC; "
              "} "
              "g += cells[0]; SYNC;"),
             ("{ uint $v = 0; do { SYNC; if (l == 0) total = 0; SYNC; if (++$v < n && ($c)) atomic_or(&total, 1); "
              "SYNC; "
              "} "
              "while (total); g += $v; SYNC; }")});
    }

    /// Code that all work-items of a group go through together.
    std::string teamStatements(const Scope& scope)
    {
        std::string text;
        for (auto count = 1 + below(2); count > 0; --count) {
            text += statements(deeper(scope));
            const auto counter = fresh("u");
            auto inner = deeper(scope);
            inner.repeats *= mostTrips;
            if (scope.depth >= 2 || --m_teamBudget < 0 || (scope.depth > 0 && below(2) == 0)) {
                text += exchange(scope);
                continue;
            }
            text +=
                fill(oneOf({"for (uint $v = 0; $v < n; $v++)", "for (uint $v = get_group_id(0) % 3; $v < n + 1; $v++)",
                            "for (uint $v = n; $v--;)", "if (get_group_id(0) % 2 == 0)"}),
                     scope, counter);
            text += " {\n" + teamStatements(inner) + "}\n";
        }
        return text + (scope.depth > 0 ? exchange(scope) : "");
    }

    void addHelper()
    {
        const auto name = fresh(m_name + "_f");
        m_cost = 1;
        m_budget = 3;
        m_calls = 3;
        const Scope scope{.depth = 2, .mayReturn = true};
        auto body = loop(scope);
        body += statements(scope);
        m_source += fmt::format(
            "{}uint {}(uint h, uint n, uint *cell) {{\nuint g = 7;\n{}if (cell) *cell += g;\nreturn h ^ g;\n}}\n",
            oneOf({"", "static ", "static inline "}), name, body);
        m_helpers.push_back({name, m_cost});
    }

    /// As at the edges of an image: guards that few work-items pass, around a short loop that is the same for all.
    std::string guardedTile(const Scope& scope)
    {
        return fill(
            "if (l < size / 2) { if ($c) for (int $v = get_group_id(0), end = min((int)n + 3, $v + 2); $v < end; "
            "$v++) row[$v % 8] += h + $v; }\n",
            scope, fresh("t"));
    }

    std::string teamBody(Scope scope)
    {
        std::string body = "local uchar marks[41];\nconst uint l = LOCAL_ITEM, size = GROUP_SIZE;\nmarks[l] = l;\n";
        if (m_hasCells)
            body +=
                "local uint cells[128], total;\nlocal float scale;\n"
                "for (uint j = l; j < 128; j += size) cells[j] = j * in[1];\nif (l == 0) total = scale = 1;\nSYNC;\n";
        if (below(6) == 0)
            body += "if (get_group_id(0) % 3 == 1) return;\n";
        if (below(3) == 0)
            body += "SYNC;\n" + guardedTile(scope);
        body += teamStatements(scope);
        if (below(3) != 0)
            return body + (below(2) == 0 ? guardedTile(scope) : "");
        scope.mayReturn = scope.mayLoopLong = true;
        body += fill("if ($c) return;\n", scope);
        return body + loop(scope);
    }

    std::string kernel()
    {
        m_budget = 10;
        m_calls = 0;
        const auto style = below(7);
        Scope scope{.inKernel = true, .mayReturn = style >= 4, .mayLoopLong = style != 0};
        m_hasCells = style == 2 || style == 3;
        std::string body;
        if (style < 4) {
            body = teamBody(scope);
        } else {
            body = statements(scope);
            body += loop(scope);
            body += statements(scope);
        }
        return fmt::format(
            R"(kernel void {}(global uint *out, global uint *rows, global const uint *in, local uint *shared, volatile global uint *tally, uint n) {{
const size_t item = FLAT_ITEM;
global uint *row = rows + 8 * item, *q = row;
uint h = in[item % 8] + item, g = 1, a[6] = {{1, 2, 3, 4, 5, 6}}, b[3] = {{h}}, *p = a;
Record record = {{1, h, 2}};
Word word = {{h}};
uint3 lanes = (uint3)(h);
float f = 0.1f * (h & 15), product = 0.0f;
bool flag = h & 1;
char small = 3;
float4 quad = (float4)(h & 3);
uint big[{}] = {{h, 9}};
{}
out[item] = STIR(STIR(h, g), a[0] + a[3] + a[5] + b[1] + b[2] + *p + *q + (uint)record.wide + record.low + record.tag + word.whole + lanes.x + lanes.z + as_uint(f) + flag + small + (uint)quad.y + BIG(1) + BIG(g));
}}
)",
            m_name, oneOf({"2", "2", "20", "300"}), body);
    }

    std::mt19937_64 m_random;
    std::string m_name;
    std::string m_source;
    std::vector<Helper> m_helpers;
    unsigned m_serial = 0;
    unsigned m_cost = 1;
    int m_calls = 0;
    int m_budget = 0;
    int m_teamBudget = 3;
    int m_nesting = 0;
    bool m_hasCells = false;
};

} // namespace

RandomKernel RandomKernel::generate(std::uint64_t seed)
{
    return Generator(seed).generate();
}

std::string_view RandomKernel::preamble()
{
    return R"(#pragma OPENCL FP_CONTRACT OFF
#define STIR(h, v) stir(h, v)
#define FOR_EACH(i, n) for (uint i = 0; i < (n); i++)
#define CELL(d) (get_global_id(d) - get_global_offset(d))
#define FLAT_ITEM ((CELL(2) * get_global_size(1) + CELL(1)) * get_global_size(0) + CELL(0))
#define LOCAL_ITEM ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define GROUP_SIZE (get_local_size(0) * get_local_size(1) * get_local_size(2))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define SWAP(x, y) do { uint swapped = x; x = y; y = swapped; } while (0)
#define BIG(i) big[(i) % (sizeof(big) / 4)]
typedef struct { uchar tag; ulong wide; uint low; } Record;
typedef union { uint whole; uchar bytes[4]; } Word;
constant uint TABLE[4] = {2654435761u, 2246822519u, 3266489917u, 668265263u};
uint stir(uint h, uint v) { return (h ^ (h >> 15)) * 2654435761u + v + 1; }
uint pass_on(local uint *shared, uint l, uint size, uint value) {
shared[l] = value;
barrier(CLK_LOCAL_MEM_FENCE);
uint received = shared[size - 1 - l];
barrier(CLK_LOCAL_MEM_FENCE);
return received;
}
uint scan(local uint *shared, uint l, uint size, uint value) {
shared[l] = value;
for (uint reach = 1; reach < size; reach *= 2) {
SYNC;
value += l >= reach ? shared[l - reach] : 0;
SYNC;
shared[l] = value;
}
SYNC;
return value;
}
void absorb(Record *record, uint value) { for (uint i = 0; i < 2; i++) record->wide += record->low ^ value; }
)";
}

} // namespace leash::test
