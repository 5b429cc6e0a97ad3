#include "support/random.hpp"
#include "tests/learn/compiler.hpp"
#include "tuner/learn/c_condition.hpp"
#include "tuner/learn/csv_sheet.hpp"
#include "tuner/learn/header.hpp"
#include "tuner/learn/lesson.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::learn {
namespace {

using expression::Expression;
using testing::run_in_both_languages;

const std::vector<std::string> names{"n", "m", "T", "MODE", "half"};

std::string header_of(const std::vector<Case>& cases, const Rules& rules, const Settings& settings,
                      const std::string& prefix) {
    HeaderPlan plan{.prefix = prefix, .rules = &rules};
    for (const Case& one : cases) {
        plan.devices.push_back({.name = one.device, .source = &one, .selector = fit_selector(one.problem, settings)});
    }
    return c_header(plan);
}

std::vector<Case> cases_under_rules(const std::string& text, Question question, const Rules& rules = {},
                                    const Bindings& usual = {}) {
    Sheet sheet = csv_sheet("t.csv", text, question).value();
    sheet.rules = rules;
    sheet.default_config = usual;
    return pose(sheet, question);
}

std::string random_formula(Random& random, int depth) {
    static const std::vector<std::string> leaves{"n", "m", "T", "half", "0", "2", "3", "-1", "(MODE == 'a')"};
    static const std::vector<std::string> forms{"({0} + {1})",
                                                "({0} - {1})",
                                                "({0} * {1})",
                                                "({0} // {1})",
                                                "({0} % {1})",
                                                "int({0} / {1})",
                                                "({0} & {1})",
                                                "({0} | {1})",
                                                "({0} ^ {1})",
                                                "({0} >> {1})",
                                                "({0} << 2)",
                                                "({0} ** 2)",
                                                "({0} < {1} <= {2})",
                                                "({0} == {1})",
                                                "({0} != {1})",
                                                "({0} and {1})",
                                                "({0} or {1})",
                                                "(not {0})",
                                                "(-{0})",
                                                "(~int({0}))",
                                                "({0} if {1} else {2})",
                                                "({0} in [{1}, {2}])",
                                                "({0} not in range(T))",
                                                "[4, T, 0][{0}]",
                                                "min({0}, {1}, {2})",
                                                "max([{0}, {1}])",
                                                "abs({0})",
                                                "ceil_div({0}, {1})",
                                                "round_up({0}, {1})",
                                                "ceil({0} / 4)"};
    if (depth == 0 || random.below(6) == 0) {
        return leaves[random.below(leaves.size())];
    }
    const std::vector parts{random_formula(random, depth - 1), random_formula(random, depth - 1),
                            random_formula(random, depth - 1)};
    return fmt::format(fmt::runtime(forms[random.below(forms.size())]), parts[0], parts[1], parts[2]);
}

TEST_CASE("a constraint in C holds just where it does in Python") {
    const std::vector<Feature> features{{"n"}, {"m"}};
    const CInputs inputs(features);
    const Bindings config{{"T", std::int64_t{4}}, {"MODE", "a"}};
    Random random(3);
    std::string checks;
    std::vector<std::pair<std::string, std::string>> expected;
    for (int formula = 0; formula < 200; ++formula) {
        const Rules rules{{{"half", Expression("n // 2 + T", names)}}, {Expression(random_formula(random, 3), names)}};
        const std::optional<std::string> code = c_condition(rules, rules.constraints[0], config, inputs);
        REQUIRE_MESSAGE(code, rules.constraints[0].text());
        checks += fmt::format("for (k = 0; k < 35; ++k) {{ in->n = k % 7 - 2; in->m = k / 7 - 1; bad = 0; holds = {}; "
                              "putchar(holds && !bad ? '1' : '0'); }} putchar('\\n');\n",
                              *code);
        std::string& truths = expected.emplace_back(rules.constraints[0].text(), "").second;
        for (std::int64_t k = 0; k < 35; ++k) {
            truths += rules.allow(config, {{"n", k % 7 - 2}, {"m", k / 7 - 1}}) ? '1' : '0';
        }
    }
    std::string source = "#include <stdio.h>\n" + inputs.declaration(checks) + c_helpers(checks) +
                         "int main(void) { $inputs own, *in = &own; int k, bad, holds;\n" + checks + "return 0; }\n";
    std::ranges::replace(source, '$', 'x');
    const std::string printed = run_in_both_languages(testing::Folder(), source);
    for (std::size_t at = 0; at < expected.size(); ++at) {
        CHECK_MESSAGE(printed.substr(36 * at, 35) == expected[at].second, expected[at].first);
    }
}

TEST_CASE("each kind of model picks in C as it does here") {
    Random random(1);
    std::string table = "n,m,shift,layout,a_ms,b_ms,c_ms\n";
    std::string rows;
    for (int point = 0; point < 300; ++point) {
        const double n = std::round(std::exp2(12 * random.uniform()));
        const double m = std::exp2(8 * random.uniform() - 4);
        const int shift = static_cast<int>(random.below(5)) - 2;
        const char* layout = random.below(2) == 0 ? "rows" : "tiles";
        table += fmt::format("{},{},{},{},{},{},{}\n", n, m, shift, layout, n / m, 90 * std::exp2(shift),
                             layout[0] == 'r' ? 20 * m : 300 * m);
        rows += fmt::format("{{{}, {}, {}, \"{}\"}},\n", n, m, shift, layout);
    }
    const std::vector<Case> cases = cases_under_rules(table, {.chosen = {"a_ms", "b_ms", "c_ms"}});
    const Problem& problem = cases.at(0).problem;
    std::string source = "#include <stdio.h>\n";
    std::string calls;
    std::string expected;
    const testing::Folder folder;
    for (const Family family : {Family::tree, Family::ratio_tree, Family::power_law}) {
        const std::string prefix = fmt::format("model{}", static_cast<int>(family));
        folder.write(prefix + ".h", header_of(cases, {}, {.family = family}, prefix));
        source += fmt::format("#include \"{0}.h\"\nstatic const {0}_inputs {0}_points[] = {{{1}}};\n", prefix, rows);
        calls += fmt::format("for (k = 0; k < 300; ++k) puts({0}_select(\"any\", &{0}_points[k])->name);\n", prefix);
        const Selector selector = fit_selector(problem, {.family = family});
        CHECK(selector.features().size() == 4);
        for (const std::size_t pick : selector.picks(problem)) {
            expected += problem.choices[pick].name + "\n";
        }
    }
    CHECK(run_in_both_languages(folder, source + "int main(void) { int k;\n" + calls + "return 0; }\n") == expected);
}

TEST_CASE("the header keeps to the constraints, on known and unknown devices") {
    const Rules rules{{}, {Expression("n % T == 0", names), Expression("T < 16 or log2(n) < 11", names)}};
    const std::vector<Case> cases =
        cases_under_rules("device,n,T,time,status\n"
                          "Big 1,64,1,9,ok\nBig 1,64,2,8,ok\nBig 1,64,4,3,ok\nBig 1,64,16,1,ok\n"
                          "Big 10,64,1,9,ok\nBig 10,64,2,1,ok\nBig 10,64,4,,wrong\n",
                          {.features = {"n"}}, rules, {{"T", std::int64_t{4}}});
    const testing::Folder folder;
    folder.write("k.h", header_of(cases, rules, {}, "k"));
    CHECK(run_in_both_languages(folder, R"(#include "k.h"
#include <stdio.h>
static void show(const char* device, double n) {
    const k_inputs in = {n};
    const k_config* config = k_select(device, &in);
    printf("%lld ", config ? config->T : 0);
}
int main(void) {
    show("Big 1", 64), show("Big 1", 128), show("Big 1", 6), show("Big 1", 7), show("Big 1", 0.5);
    show("cpu-Big 1 ", 64), show("Big 10", 64), show("Big 100", 12), show("Big 100", 7), show(NULL, 12);
    return 0;
})") == "16 4 2 1 0 16 2 2 1 2 ");
}

TEST_CASE("users' text stays text") {
    const std::string value = "*/ \\\" ?"
                              "?/ $HOME %s \xC3\xA9"
                              "1";
    const std::string long_value(5000, 'v');
    const std::string quoted = "\"*/ \\\"\" ?"
                               "?/ $HOME %s \xC3\xA9"
                               "1\"";
    const std::vector<Case> cases =
        cases_under_rules(fmt::format("device,int,2 x*/,name,class,time\n{0},1,1,{0},{1},1\n", quoted, long_value), {});
    const testing::Folder folder;
    folder.write("k.h", header_of(cases, {}, {}, "9 lives */"));
    CHECK(run_in_both_languages(folder, R"(#include "k.h"
#include <stdio.h>
int main(void) {
    x9_lives_inputs in;
    const x9_lives_config* config = x9_lives_configs;
    in.int_ = in.x2_x = 1;
    printf("%s|%s|%d", x9_lives_select(NULL, &in)->name_2, config->class_, x9_lives_device(config->name_2));
    return 0;
})") == value + "|" + long_value + "|0");
}

} // namespace
} // namespace paretune::learn
