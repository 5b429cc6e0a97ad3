#include "support/random.hpp"
#include "tests/program/example.hpp"
#include "tuner/program/outline.hpp"

#include <cstdlib>

using namespace paretune;
using namespace paretune::program;
using namespace paretune::testing;

namespace {

std::string spelled(std::string_view source) {
    std::string text;
    for (const Token& token : tokenize(source)) {
        text += fmt::format("{}{}|", token.starts_directive ? "^" : token.in_directive ? "~" : "", token.text);
    }
    return text;
}

/// What a real preprocessor makes of the bundle, away from its files, up to the kernel and without blanks.
std::string preprocessed(const Example& example) {
    const Folder elsewhere;
    elsewhere.write("all.c", example.source());
    const std::string command = fmt::format("cd '{}' && cc -E -P all.c > out 2>&1", elsewhere.path().string());
    std::string text = std::system(command.c_str()) == 0 ? "" : "failed:";
    text += read_file(elsewhere.path() / "out", 1 << 20);
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
    return text.substr(0, text.find("kernelvoid"));
}

std::string with_signature(std::string_view source) {
    return Example().file("saxpy.cl", source).problem();
}

} // namespace

TEST_CASE("tokens follow C's rules for comments, literals and continued lines") {
    CHECK(spelled("a/*x*/1e+5f//y \\\n z\n.5 b-1") == "a|1e+5f|.5|b|-|1|");
    CHECK(spelled(R"("/*\"" '\'' c)") == R"("/*\""|'\''|c|)");
    CHECK(spelled(" /**/ # define A x ## \\\r\n#y /*\n*/ z\nb # c") == "^#|~define|~A|~x|~##|~#|~y|~z|b|#|c|");
    CHECK(spelled("#error don't\nx /* open") == "^#|~error|~don|~'t|x|");
}

TEST_CASE("headers are found beside their includer, the program and -I, and keep their line numbers") {
    Example example;
    example.add(R"("options": ["-w", "-I", "my lib"])")
        .file("a/one.h", "#include \"two.h\"\n#include <three.h>\n#include \"four.h\" // here\n__FILE__ __LINE__")
        .file("a/two.h", "\xef\xbb\xbf\r\n__FILE__ __LINE__\r\n")
        .file("three.h", "__FILE__")
        .file("my lib/four.h", "__FILE__ \\")
        .prepend_source("#include \"a/one.h\" /*\n*/\n#if 0\n#include \"three.h\"\n#endif\n__FILE__ __LINE__\n");
    CHECK(preprocessed(example) == R"("a/two.h"2"three.h""mylib/four.h""a/one.h"4"saxpy.cl"6)");
    CHECK(std::get<KernelBody>(example.load().body).options == "-w");
    const std::string before = example.fingerprint();
    CHECK(example.file("a/two.h", "edited").fingerprint() != before);
}

TEST_CASE("absolute paths stay out of the source") {
    Example example;
    const std::string here = example.path().string();
    example.file("lib/a.h", "#include \"b.h\"").file("lib/b.h", "").prepend_source("#include <a.h>\n");
    example.add(fmt::format(R"("options": "-I{}/lib")", here)).edit("saxpy.cl", here + "/saxpy.cl");
    CHECK(example.source().find(example.path().filename().string()) == std::string::npos);
}

TEST_CASE("guards and #pragma once hold, through cycles and skipped branches") {
    Example example;
    example.file("once.h", "#pragma once\n#include \"guarded.h\"\nonce")
        .file("guarded.h", "#ifndef G\n#define G\n#include \"once.h\"\nguarded\n#endif")
        .file("table.h", "row");
    example.prepend_source("#if 0\n#include \"once.h\"\n#endif\n#include \"./once.h\"\n#include \"guarded.h\"\n"
                           "#include \"once.h\"\n#include \"table.h\"\n#include \"table.h\"\n");
    CHECK(preprocessed(example) == "guardedoncerowrow");
    example.prepend_source("#include \"guarded.h\"\n#undef G\n#include \"guarded.h\"\n");
    CHECK(preprocessed(example) == "onceguardedguarded");
}

TEST_CASE("a web of guarded headers stays small, and one without guards meets a limit") {
    for (const std::string guard : {"#pragma once\n", ""}) {
        Example example;
        for (int level = 0; level < 40; ++level) {
            example.file(fmt::format("{}.h", level),
                         fmt::format("{0}#include \"{1}.h\"\n#include \"{1}.h\"\n", guard, level + 1));
        }
        example.file("40.h", "").prepend_source("#include \"0.h\"\n");
        CHECK_CONTAINS(example.problem(), guard.empty() ? "pass the limit" : "accepted");
    }
}

TEST_CASE("an include that cannot be followed matters only if the compiler reaches it") {
    CHECK(preprocessed(Example().prepend_source("/*\n#include \"a.h\"\n*/\n#ifdef CUDA\n#include <cuda.h>\n#endif\n"))
              .empty());
    CHECK_CONTAINS(preprocessed(Example().prepend_source("#if 1\n#include \"a.h\"\n#endif\n")),
                   "failed:saxpy.cl:2:2:error:#errorcannotfind\"a.h\"");
    CHECK_CONTAINS(Example().prepend_source("\n#include \"a.h\"\n").problem(), "saxpy.cl:2: cannot find \"a.h\"");
    CHECK_CONTAINS(Example().prepend_source("#include HEADER\n").problem(), "does not name its file plainly");
    CHECK_CONTAINS(Example().prepend_source("#include \"saxpy.cl\"\n").problem(), "includes itself");
}

TEST_CASE("a signature is checked only where it can be read safely") {
    for (const char* source : {
             "__kernel __attribute__((reqd_work_group_size(WG, 1, 1))) void saxpy(__global float y[], "
             "constant float* restrict x, const float a, unsigned int n) {}",
             "#define ARGS global float* x, float a\nkernel void saxpy(global float* y, ARGS, int n) {}",
             "kernel void saxpy(global float* y, global float* x,\n#if A\ndouble b,\n#endif\nfloat a, int n) {}",
             "#if A\nkernel void saxpy(int n) {}\n#else\nkernel void saxpy(global T* y, global T* x, T a, int n) "
             "{}\n#endif",
             "#if A\ntypedef double T;\n#else\ntypedef float T;\n#endif\nkernel void saxpy(P y, P x, T a, int n) {}",
             "#define KERNEL(name) kernel void name##py(int n)\nKERNEL(sax) {}",
             "#define NAME saxpy\nkernel void NAME(int n) {}",
         }) {
        CHECK_MESSAGE(with_signature(source) == "accepted", source);
    }
    CHECK_CONTAINS(with_signature("typedef double T; kernel void saxpy(global T* y, global T* x, T a, int n) {}"),
                   R"(takes "T a" here; pass {"double": VALUE})");
    CHECK_CONTAINS(with_signature("kernel void saxpy(read_only image2d_t y, P x, float a, int n) {}"), "images");
    CHECK_CONTAINS(with_signature("kernel void saxpy(void) {}"), "takes 0 argument");
    CHECK_CONTAINS(with_signature("void saxpy() {} /* kernel void saxpy() {} */ kernel void f() {}"), "no kernel");
}

TEST_CASE("any run of C's words has an outline whose kernels lie in it") {
    const std::vector<std::string> words = {"kernel",
                                            "void",
                                            "f",
                                            "(",
                                            ")",
                                            ",",
                                            "{",
                                            "}",
                                            "[",
                                            "*",
                                            ";",
                                            "\n#",
                                            "define",
                                            "\n",
                                            "/*",
                                            "typedef",
                                            "\\",
                                            "\"",
                                            "if",
                                            "int",
                                            "__attribute__",
                                            "kernel void f("};
    Random random(3);
    for (int round = 0; round < 5000; ++round) {
        std::string source;
        for (std::uint64_t left = random.below(16); left > 0; --left) {
            source += words[random.below(words.size())] + " ";
        }
        const Outline outline(source, {});
        for (const Signature& found : outline.kernels()) {
            CHECK(found.tokens.size() <= outline.tokens().size());
        }
    }
}
