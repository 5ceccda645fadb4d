// bench-results as a user runs it. The sqlite3 shell reads what it writes.
#include <algorithm>

#include "support/catch.hpp"
#include "support/files.hpp"

using test::says;

namespace {

/// A folder with this one's sample files, and the programs on the path.
struct desk {
  test::temporary_folder folder;

  desk() { out("cp " PROJECT "/tests/results/* ."); }

  [[nodiscard]] test::finished run(const std::string& commands) const {
    return test::shell("cd " + folder.path() + " && PATH=" PROGRAMS ":$PATH && set -e\n" + commands);
  }

  /// What commands that must succeed print, with each run of spaces as one.
  std::string out(const std::string& commands) const {
    test::finished done = run(commands);
    INFO(commands << '\n' << done.out << done.err);
    REQUIRE(done.code == 0);
    done.out.erase(std::unique(done.out.begin(), done.out.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
                   done.out.end());
    return done.out;
  }

  void fails(int code, const std::string& commands, const std::string& message) const {
    const test::finished done = run(commands);
    INFO(commands);
    CHECK(done.code == code);
    CHECK_THAT(done.out + done.err, says(message));
  }

  [[nodiscard]] std::string ask(const std::string& sql) const {
    test::write_file(folder / "question.sql", sql + ";\n");
    return out("sqlite3 -init /dev/null -bail results.db <question.sql");
  }

  void make_program(const std::string& name, const std::string& body) const {
    test::write_file(folder / "body", "#!/bin/sh\n" + body + "\n");
    out("install -D body " + name);
  }

  /// Days 10 and 11 at about 2 ms, and days 12 and 13 at about 3 ms.
  void make_history() const {
    out("./suite.sh 10 2 --json a1.json; ./suite.sh 11 2.002 --json a2.json; ./suite.sh 12 3 --json b1.json\n"
        "./suite.sh 13 3.003 --json b2.json; bench-results import b?.json a?.json --db results.db");
  }
};

std::vector<std::string> blocks_of(const std::string& page, const std::string& language) {
  const std::string text = test::contents_of(PROJECT "/docs/" + page);
  const std::string opening = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  REQUIRE_FALSE(blocks.empty());
  return blocks;
}

}  // namespace

TEST_CASE("query filters by benchmark, device, parameter, date and run") {
  const desk d;
  d.make_history();
  CHECK_THAT(d.out("bench-results list results.db"), says("10-2-1 2026-01-10T12:00:00Z node10 Some GPU 3 0\n11-"));
  const std::pair<std::string, int> wanted[] = {{"results.db", 12},
                                                {"a1.json,b1.json", 6},
                                                {"results.db --benchmark triad --benchmark steady", 8},
                                                {"results.db --benchmark \"x' OR 1 --\"", 0},
                                                {"results.db --device GFX9", 12},
                                                {"results.db --device %", 0},
                                                {"results.db --param n=1Mi", 8},
                                                {"--param n=512:2Ki:x2 --param type=fp32,fp64 results.db", 4},
                                                {"a1.json --param fused=true", 1},
                                                {"results.db --since 2026-01-11 --until 2026-01-12", 6},
                                                {"results.db@last3", 9},
                                                {"results.db@11-", 3},
                                                {"results.db@host=node13", 3}};
  for (const auto& [arguments, count] : wanted) {
    INFO(arguments);
    CHECK(d.out("bench-results query " + arguments + " | grep -c 'Some GPU' || true") == std::to_string(count) + "\n");
  }
  CHECK_THAT(d.out("bench-results query results.db@last"),
             says("triad fused=true n=1048576 type=fp32 3.003 ms 1.998 GB/s"));
  CHECK_THAT(d.out("bench-results query a1.json b1.json --by n"),
             says("random 2 2.500 ms 2.500 ms 2.000 ms 3.000 ms 707.1 us"));
  CHECK_THAT(d.out("bench-results query a1.json b1.json --summary --metric bytes_per_s"), says(" 2 2.500 GB/s"));
}

TEST_CASE("a misspelt benchmark or parameter is refused, and a value that none has matches nothing") {
  const desk d;
  d.make_history();
  d.fails(2, "bench-results query results.db --benchmark steady --benchmark traid",
          "no benchmark is called 'traid', only gemm<half, 128>|x, steady, triad");
  d.fails(2, "bench-results query a1.json b1.json --param N=1Mi", "no parameter is called 'N', only fused, n, type");
  d.fails(2, "bench-results export results.db --benchmark traid --json out.json || { test ! -e out.json && exit 2; }",
          "'traid'");
  CHECK(d.out("bench-results query results.db --param n=3") == "No results match.\n");
}

TEST_CASE("a sorted query puts the fastest first, and what is not ok last") {
  const desk d;
  d.make_history();
  d.out("! ./suite.sh 14 0.5 --status wrong --json wrong.json");
  CHECK(d.out("bench-results query b1.json wrong.json a1.json --benchmark triad --sort | cut -d' ' -f5- | tail -n +2 |"
              "awk '{ print $1 }' | xargs") == "1.000 1.500 wrong\n");
  for (const std::string metric : {"time", "bytes_per_s"})
    CHECK_THAT(d.out("bench-results query b1.json --by type --sort --metric " + metric + " | sed -n '2p;$p'"),
               says("steady type=fp32 1.000 Some GPU") && says("triad type=fp32 3.000 Some GPU"));
  d.fails(2, "bench-results query b1.json --metric speed", "--metric takes time, bytes_per_s");
  d.fails(2, "bench-results query b1.json --metric spills --sort", "cannot tell whether more spills is better");
}

TEST_CASE("two runs of one host are told apart by their files") {
  const desk d;
  d.out("./suite.sh 10 2 --json before.json; ./suite.sh 10 3 --json after.json");
  CHECK_THAT(d.out("bench-results plot before.json after.json --benchmark triad -o -"),
             says("before.json") && says("after.json"));
}

TEST_CASE("an export imports as the same runs") {
  const desk d;
  d.make_history();
  d.out("bench-results export results.db --json all.json --csv all.csv; bench-results import all.json --db copy.db");
  d.out("bench-results export copy.db | cmp - all.json");
  CHECK(d.out("wc -l <all.csv") == "13\n");
  CHECK_THAT(d.out("bench-results import copy.db all.json a1.json --db results.db"), says("added 0 results; 27 were"));
  d.out(R"(sed 's/"n": 1024, "type": "fp32"/"type": "fp32", "n": 1024.0/' a1.json >reordered.json)");
  CHECK_THAT(d.out("! cmp a1.json reordered.json && bench-results import reordered.json --db results.db"),
             says("added 0 results"));
  CHECK_THAT(d.out("bench-results import results.db@last --db one.db"), says("added 3 results"));
}

TEST_CASE("BabelStream's CSV is imported, once, however it was saved") {
  const desk d;
  d.out("bench-results import babelstream.csv --db results.db");
  CHECK(d.ask("SELECT name, params, median_s, bytes, device, driver, timer FROM results") ==
        "copy|{\"type\":\"fp64\",\"n\":1000000}|0.002|16000000.0|Some GPU|60443482|cpu\n"
        "triad|{\"type\":\"fp64\",\"n\":1000000}|3.0e-05|24000000.0|Some GPU|60443482|cpu\n");
  d.out(R"(sed '/^[pIR]/d; s/mbytes/GiB/; s/,/;/g; s/\./,/g; s/$/\r/' babelstream.csv >saved.csv)");
  CHECK_THAT(d.out("bench-results import saved.csv --db results.db"), says("added 0 results"));
  d.out("tail -n 3 babelstream.csv | bench-results import /dev/stdin --db results.db --device Named");
  CHECK(d.ask("SELECT count(*) FROM results WHERE device = 'Named'") == "2\n");
}

TEST_CASE("nvbench's JSON is imported, with its samples if they are there") {
  const desk d;
  d.out("bench-results import nvbench.json nvbench.json --db results.db");
  CHECK(d.ask("SELECT json_extract(params, '$.N'), status, cache, median_s, bytes, arch FROM results") ==
        "9007199254740993|ok|flush|0.625|1000.0|sm_90\n9007199254740993|ok|warm|0.25|1000.0|sm_90\n"
        "|skipped|flush|||sm_80\n|error|flush|||sm_80\n");
  // 0.5, 1 and 0.375 as little-endian floats.
  d.out(R"(mkdir nvbench.json-bin; printf '\0\0\0\77\0\0\200\77\0\0\300\76' >nvbench.json-bin/0.bin)");
  d.out("rm results.db; bench-results import nvbench.json --db results.db");
  CHECK(d.ask("SELECT time_s FROM samples WHERE result = 1") == "0.5\n1.0\n0.375\n");
  d.fails(2, "truncate -s 8 nvbench.json-bin/0.bin; bench-results list nvbench.json", "0.bin: it has 8 bytes");
}

TEST_CASE("a database of rocmGPUBenches is imported, and later only its new rows") {
  const desk d;
  d.out("sqlite3 theirs.db <rocm_gpu_benches.sql; bench-results import theirs.db --db results.db");
  CHECK(d.ask("SELECT started, params, json_extract(metrics, '$.working_set_bytes'), median_s FROM results "
              "WHERE result > 1") ==
        "2025-10-17T10:00:01|{\"problem_size\":256}|8192.0|\n"
        "2025-10-18T09:00:00|{\"block_size\":64,\"kernel_type\":\"triad\",\"shape\":\"[1,2]\"}||0.002\n");
  CHECK_THAT(d.out("bench-results query theirs.db --by problem_size --metric bandwidth_gbs"),
             says(" 2 200 200 100 300 141.421"));
  d.out(
      "sed -n 's/(2, \\(.*\\):02\\(.*\\),$/INSERT INTO benchmark_results VALUES (4, \\1:03\\2;/p' *benches.sql | "
      "sqlite3 theirs.db");
  CHECK_THAT(d.out("bench-results import theirs.db --db results.db"), says("added 1 results; 3 were"));
}

TEST_CASE("bad input exits with 2, names the file and the place, and changes no database") {
  const desk d;
  d.make_history();
  const std::string before = test::contents_of(d.folder / "results.db");
  const std::pair<std::string, std::string> bad[] = {
      {": >bad", "bad: it is empty"},
      {"echo some words >bad", "bad: line 1: it is not bench's JSON"},
      {"head -c 200 a1.json >bad", "bad: not valid JSON: parse error at line 2"},
      {"sed 's/6000000/\"many\"/' a1.json >bad", "bad: results[0].bytes: expected a number"},
      {"head -c 9000 results.db >bad", "bad: database disk image is malformed"},
      {"sqlite3 bad 'CREATE TABLE notes (x)'", "bad: it is another program's database"},
      {"cp results.db bad; sqlite3 bad 'PRAGMA user_version = 99'", "bad: its schema is version 99"},
      {"sed 's/0.004/soon/' babelstream.csv >bad", "bad: line 8: max_runtime: expected a number above 0, found 'soon'"},
      {"sed s/Copy/Cpy/ babelstream.csv >bad", "bad: line 8: function: expected Copy, Mul"},
      {"head -c -20 babelstream.csv >bad", "bad: line 9: it has 5 cells"},
      {"head -c -5 babelstream.csv >bad", "bad: line 9: avg_runtime does not lie between"},
      {"sed 's/\"0.25\"/\"x\"/' nvbench.json >bad",
       "bad: benchmarks[0].states[0].summaries[5].data[0].value: expected"},
      {"sed \"s/, 300,/, 'high',/\" *benches.sql | sqlite3 bad", "bad: row 2: primary_metric: expected a number"}};
  for (const auto& [make, message] : bad) {
    d.out("rm -f bad; " + make);
    d.fails(2, "bench-results import babelstream.csv bad --db results.db", message);
    d.fails(2, "bench-results compare a1.json bad", message);
  }
  d.fails(2, "bench-results import bad --db new.db", "bad: ");
  CHECK_FALSE(std::filesystem::exists(d.folder / "new.db"));
  d.fails(2, "bench-results export a1.json --csv results.db", "results.db is a database");
  d.fails(2, "bench-results compare a1.json b1.json --json a1.json", "a1.json is an input");
  d.fails(2, "bench-results query results.db --since 31/01/2026", "--since: '31/01/2026' is not a date");
  d.fails(2, "bench-results query results.db --by m", "no result has the parameter 'm'");
  d.fails(2, "bench-results list results.db@1", "@1 starts 4 ids");
  d.fails(2, "bench-results compare a1.json b1.json --threshold much", "--threshold: 'much' is not");
  d.fails(2, "bench-results compare a1.json", "compare takes BASELINE CANDIDATE");
  d.fails(2, "bench-results compare a1.json b1.json --json - --markdown -", "both name -");
  d.fails(2, "bench-results qeury", "'qeury' is not a subcommand");
  d.fails(1, "bench-results export a1.json --csv /dev/full", "cannot write /dev/full: No space left");
  CHECK((test::contents_of(d.folder / "results.db") == before));
}

TEST_CASE("compare gates on files and databases alike, and reports the worst first") {
  const desk d;
  d.make_history();
  d.fails(1, "bench-results compare a1.json,a2.json results.db@last2 --markdown s.md --json v.json",
          "FAILED: 2 slower, 1 same");
  CHECK_THAT(d.out("sed -n 5p s.md"),
             says(R"(| slower | "gemm\<half, 128\>\|x" n=1048576 type=fp16 | 2.001 ms | 3.001 ms | +50.0% |)"));
  CHECK(d.ask("SELECT json_extract(readfile('v.json'), '$.passed', '$.cases[2].verdict')") == "[false,\"same\"]\n");
  CHECK_THAT(d.out("bench-results compare --baseline b?.json --candidate a?.json"), says("Passed: 2 faster, 1 same"));
  CHECK_THAT(d.out("bench-results compare a1.json,a2.json b1.json --floor 2ms"), says("Passed: 3 same"));
  d.fails(1, "bench-results compare a1.json,a1.json b1.json", "3 of the cases have one run a side");
  d.fails(1, "bench-results compare a1.json b1.json --noise 1%", "2 slower");
  d.fails(1, "bench-results compare a1.json babelstream.csv", "no overlap");
  d.fails(1, "sed 's/Some GPU/Other/' a1.json >c.json; bench-results compare a1.json c.json", "devices differ");
  CHECK_THAT(d.out("bench-results compare a1.json c.json --allow-different-devices"), says("against Other (gfx942)"));
}

TEST_CASE("ab alternates two programs, and says why one gave no results") {
  const desk d;
  d.make_program("old", "exec ./suite.sh 10 2 \"$@\"");
  d.make_program("new", "exec ./suite.sh 10 2.06 \"$@\"");
  d.fails(1, "bench-results ab ./old ./new --rounds 3 -- --quick", "FAILED: 2 slower, 1 same");
  CHECK(d.out("grep -e '--quick$' calls | cut -d ' ' -f 1 | xargs") == "2 2.06 2.06 2 2 2.06\n");
  CHECK_THAT(d.out("bench-results ab ./old ./old"), says("Passed: 3 same"));
  d.fails(1, "bench-results ab ./old ./old -- --status wrong", "FAILED: 1 failed, 2 same");
  d.make_program("crash", "echo last words >&2; kill -KILL $$");
  d.fails(1, "bench-results ab ./old ./crash", "./crash ended with code 137:\nlast words");
  d.fails(2, "bench-results ab ./old true", "wrote no results");
  d.fails(2, "bench-results ab ./old ./none", "cannot run ./none");
  d.fails(2, "bench-results ab ./old ./new --rounds 1", "at least 2 rounds");
  d.fails(2, "bench-results ab bench-stream bench-stream -- --no-such-flag", "--no-such-flag");
  CHECK_THAT(d.out("bench-results ab bench-stream bench-stream --rounds 2 --floor 10s -- --device cpu --quick "
                   "--filter triad --repeat 3"),
             says("Passed: "));
}

TEST_CASE("an interrupted ab leaves no child and no file") {
  const desk d;
  d.make_program("slow", "echo $$ >pid; kill -TERM $PPID; exec sleep 600");
  CHECK(d.run("mkdir tmp; TMPDIR=tmp bench-results ab ./slow ./slow").code == 143);
  CHECK(d.out("rmdir tmp; test -d /proc/$(cat pid) || echo gone") == "gone\n");
}

TEST_CASE("plot draws files and databases alike, and says what it cannot") {
  const desk d;
  d.make_history();
  const std::string history = d.out("bench-results plot results.db --benchmark triad --kind history --y time -o -");
  CHECK_THAT(history, says(">triad: time over 4 runs<") && says("time: 3.003 ms"));
  CHECK(d.out("bench-results plot a?.json b?.json --benchmark triad --kind history --y time -o -") == history);
  CHECK_THAT(d.out("bench-results plot a1.json -o bars.svg; cat bars.svg"),
             says("gemm&lt;half, 128&gt;|x") && says("bandwidth: 3 GB/s"));
  d.fails(2, "bench-results plot a1.json -o plot.gif", "ends in .svg, .png or .pdf");
  d.fails(2, "bench-results plot a1.json --kind pie -o -", "'pie' is not one of auto|sweep|");
  d.fails(2, "bench-results plot a1.json --benchmark absent -o -", "no results match");
  d.fails(2, "PATH=" PROGRAMS " bench-results plot a1.json -o plot.png", "install librsvg");
  CHECK(d.out("ls *.svg; test ! -e plot.png") == "bars.svg\n");
}

TEST_CASE("report compares two runs, and overwrites no input") {
  const desk d;
  d.make_history();
  CHECK_THAT(d.out("bench-results report a1.json b1.json -o -"),
             says("<h2>Comparison") && says("2 slower") && says("+50.0%"));
  CHECK_THAT(d.out("bench-results report b1.json a1.json -o -"), says("2 faster") && says("-33.3%"));
  CHECK_THAT(d.out("bench-results report results.db --title Nightly -o -"),
             says("<h1>Nightly<") && !says("<h2>Comparison"));
  d.fails(2, "bench-results report a1.json -o a1.json", "is an input");
  d.fails(2, "bench-results report a1.json -o absent/page.html", "cannot write absent/page.html");
}

TEST_CASE("a report of two models of GPU names them once, and fails neither") {
  const desk d;
  d.make_history();
  CHECK_THAT(d.out("sed 's/Some GPU/Other GPU/' b1.json >other.json; bench-results report a1.json other.json -o -"),
             says("<b>Some GPU (gfx942) against Other GPU (gfx942): 2 slower, 1 same<") && !says("FAILED") &&
                 !says("\"Some GPU (gfx942) against"));
}

TEST_CASE("follow-ups are left out of the gate, from files and databases alike") {
  const desk d;
  d.make_history();
  d.out(R"(sed -i '/"samples_s": .[23]e-3/s/"flops"/"metrics": {"follow_up": true}, &/' a1.json b1.json)");
  CHECK_THAT(d.out("bench-results compare a1.json b1.json"), says("Passed: 1 same; follow-ups left out: 2\n"));
  CHECK_THAT(d.out("bench-results report a1.json b1.json -o -"), says("Passed: 1 same; follow-ups left out: 2<"));
}

TEST_CASE("a suite ends by naming its report, which is the one that its results give") {
  const desk d;
  const std::string printed =
      d.out("bench-stream --device cpu --filter triad --n 4Ki --json run.json --report page.html 2>&1");
  CHECK(printed.ends_with("\nReport: page.html\n"));
  CHECK_THAT(d.out("bench-results report run.json -o - | cmp - page.html; cat page.html"), says("<title>triad "));
  d.fails(2, "bench-stream --device cpu --quick --report absent/page.html", "--report: cannot write absent/page.html");
}

TEST_CASE("the commands and queries in the docs work") {
  const desk d;
  for (const std::string& commands : blocks_of("results.md", "sh"))
    CHECK_THAT(d.out(commands), says("\ntriad type=fp32 "));
  for (const std::string& sql : blocks_of("results.md", "sql")) CHECK_THAT(d.ask(sql), says("triad|"));
  for (const std::string& code : blocks_of("results.md", "python")) {
    const std::size_t start = code.find("SELECT");
    CHECK_THAT(d.ask(code.substr(start, code.find('"', start) - start)), says("|triad|"));
  }
  for (const std::string& commands : blocks_of("plots.md", "sh"))
    CHECK_THAT(d.out(commands + "cat *.svg"), says("bandwidth against n"));
  d.out("sqlite3 -init /dev/null benchmark_results.db <rocm_gpu_benches.sql");
  const std::vector<std::string> migrating = blocks_of("migrating.md", "sh");
  REQUIRE(migrating.size() == 2);
  CHECK_THAT(d.out(migrating[0].substr(0, migrating[0].size() - 1) + " --list"), says("m=2048"));
  CHECK_THAT(d.out(migrating[1] + "cat cache.svg"), says("cache_read"));
  // Stand-ins, because the verdict on real programs depends on what else the machine is doing.
  for (const char* name : {"old/bench-stream", "new/bench-stream"}) d.make_program(name, "exec ./suite.sh 10 2 \"$@\"");
  for (const std::string& commands : blocks_of("gate.md", "sh")) CHECK_THAT(d.out(commands), says("Passed: 3 same"));
}
