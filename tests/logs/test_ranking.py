"""The general rules, on logs of no known tool."""

import re

import pytest
from made_logs import github, github_step, name, routine, summary_of
from support import GAP, cases, each, input_lines, shrink


def test_errors_that_differ_only_in_a_number_or_a_path_stay_apart():
    errors = [
        "error: got HTTP 404",
        "error: got HTTP 500",
        "error: no rule for a/one.c",
        "error: no rule for b/two.c",
    ]
    text = shrink("".join(routine(300) + error + "\n" for error in errors)).text
    assert all(f"{error}\n" in text for error in errors)


def test_the_odd_error_is_shown_among_hundreds_alike():
    flood = [f"ERROR: shard {number} answered with status 503\n" for number in range(400)]
    flood[200] = "ERROR: shard 200 answered with status 401\n"
    text = shrink("".join(flood), max_bytes=600).text
    assert "status 401\n" in text
    assert "status 503 [+398 similar]\n" in text


def test_the_first_error_outranks_its_fallout_and_errors_outrank_warnings():
    warnings = "".join(f"{name(n)}.c:1:1: warning: {name(n)} is never used\n" for n in range(200))
    fallout = "".join(f"b.c:{n}:1: error: '{name(n)}' has an incomplete type\n" for n in range(1, 200))
    text = shrink(warnings + "a.h:9:1: error: expected ';'\n" + fallout, max_bytes=500).text
    assert text.startswith("FAILED 200 errors in 2 files | a.h:9:1: error: expected ';'\n")
    assert "199x b.c:1:1: error: 'h' has an incomplete type" in text
    assert "warning" not in text


def test_the_workspaces_frames_matter_most():
    frames = [
        f'  File "/srv/{folder}/{folder}.py", line 7, in run\n    go()\n' for folder in ("shop", "other")
    ]
    data = routine(300) + "Traceback (most recent call last):\n" + "".join(frames) + "KeyError: 'id'\n"
    assert shrink(data).text.startswith("FAILED KeyError: 'id' | at /srv/other/other.py:7\n")
    assert shrink(data, root="/srv/shop").text.startswith("FAILED KeyError: 'id' | at shop.py:7\n")


def test_focus_brings_its_lines():
    assert "processed batch 777 of" in shrink(routine(2000) + "error: no\n", focus=["batch 777"]).text


def test_what_the_baseline_lacks_comes_first():
    known = "".join(f"error: plugin {name(n)} {name(n * 7)} is off\n{routine(5)}" for n in range(1, 60))
    failing = known + "note that the schema is 12, wanted 13\n" + known + "exit status 1\n"
    assert "schema is 12" not in summary_of(shrink(failing))
    assert "schema is 12" in summary_of(shrink(failing, baseline=lambda: [known.encode()]))


def test_a_dozen_errors_that_differ_in_numbers_are_counted_and_the_first_is_shown():
    errors = [f"error: expected {number} rows, found {number * 3}\n" for number in range(1, 13)]
    text = shrink("".join(routine(100) + error for error in errors)).text
    assert errors[0] in text
    assert "[+11 similar]" in text


def test_a_forced_traceback_without_a_stack_is_text():
    output = shrink(routine(300), type="traceback")
    assert output.report.type == "text"
    assert output.notices == ["the input is not of type traceback; treated as text"]


def test_another_containers_line_does_not_end_a_traceback():
    lines = [f"db-1  | 2026-03-01 10:00:00 LOG:  checkpoint {number}\n" for number in range(300)]
    lines[100:100] = ["web-1 | Traceback (most recent call last):\n", 'web-1 |   File "a.py", line 3, in f\n']
    lines[103:103] = ["web-1 | KeyError: 'x'\n"]
    assert " | KeyError: 'x' | " in shrink("".join(lines), tier="summary").text


def stack(error, path):
    return f"{error}\n    at run (/app/{path}:7:3)\n    at next (/app/main.js:2:1)\n"


def test_errors_that_passing_tests_provoke_yield_to_the_failure():
    provoked = [stack(f"TypeError: {name(n)} {name(n * 3)}", "ok.js") + "  ✓ copes\n" for n in range(80)]
    failure = "  1) cart adds tax\n\n    Wanted 5 but had 4\n\n"
    data = "".join(provoked[:40]) + failure + routine(30) + "".join(provoked[40:]) + "  1 failed\n"
    assert shrink(data, max_bytes=500).text.startswith(
        "FAILED 1 failed | Wanted 5 but had 4 | 1) cart adds tax"
    )


def test_the_one_goroutine_that_differs_is_shown():
    def goroutine(number, function, line):
        return f"goroutine {number} [select]:\nmain.{function}()\n\t/app/pool.go:{line} +0x1b\n\n"

    idle = "".join(goroutine(number, "idle", 9) for number in range(200))
    text = shrink(f"panic: test timed out\n\n{idle}{goroutine(201, 'resize', 40)}{idle}", max_bytes=600).text
    assert "main.resize()\n\t/app/pool.go:40" in text


def test_a_linter_that_explains_itself_in_prose_is_a_log():
    advice = "\n\n  i This value may be missing when the program runs. Check it before you use it.\n\n"
    findings = "".join(f"src/a.ts:{line}:1 style/no-assertion{advice}" for line in range(1, 200))
    output = shrink(f"{findings}src/b.ts:5:1 correctness/no-const-assign{advice}{findings}Found 1 error.\n")
    assert output.ok is False
    assert "src/b.ts:5:1" in output.text


def test_a_traceback_from_python_c_keeps_its_innermost_frames():
    frames = "".join(
        f'  File "/x/site-packages/{name(n)}.py", line 7, in run\n    go()\n' for n in range(100)
    )
    start = 'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\n'
    text = shrink(f"{start}{frames}KeyError: 7\n", max_bytes=400).text
    assert f"/{name(99)}.py" in text
    assert '"<string>", line 1' in text


@pytest.mark.parametrize("length", [190, 200, 9000])
def test_a_full_disk_in_an_earlier_step_is_shown_however_long_the_steps_are(length):
    earlier = github_step("./fetch", routine(length) + "tar: No space left on device\n" + routine(length))
    job = github(earlier, github_step("make", routine(length) + "make: *** [all] Error 2\n", 2))
    assert "tar: No space left on device" in shrink(job).text


def test_the_line_before_a_notice_of_failure_is_shown():
    log = f"{routine(200)}Share.appex: errSecInternalComponent\n"
    log += "Command CodeSign failed with a nonzero exit code\n"
    assert "errSecInternalComponent" in summary_of(shrink(log + routine(200), exit_code=65))


def test_a_line_number_comes_with_the_file_that_was_opened_last():
    log = f"(./intro.tex\n{routine(99)}(./method.tex\n{routine(60)}"
    log += "! Undefined control sequence.\nl.117 $\\normm\n"
    text = shrink(log + routine(99), exit_code=1).text
    assert "(./method.tex\n" in text


def test_both_sides_of_a_data_race_are_shown():
    text = next(case for case in cases("logs") if case.name == "logs/go-race-report").shrink().text
    assert re.search(r"(?m)^(?:Read|Write) at 0x.*\n.*\n.*\.go:\d+", text)
    assert re.search(r"(?m)^Previous (?:read|write) at 0x.*\n.*\n.*\.go:\d+", text)


def test_a_job_with_times_and_levels_gets_its_failure_and_no_table_of_frequencies():
    events = "".join(f"2026-03-01 10:00:00 INFO migrated table {name(n)}\n" for n in range(300))
    text = shrink(events + "2026-03-01 10:00:01 ERROR column fee does not exist\n", exit_code=1).text
    assert "column fee does not exist" in text.partition("\n")[0]
    assert "commonest" not in text


@each(cases("logs"))
def test_no_marker_is_longer_than_the_lines_that_it_hides(case):
    output, lines = case.at(4000), input_lines(case)
    for marker in GAP.finditer(output.text):
        hidden = lines[int(marker[1]) - 1 : int(marker[2])]
        assert sum(len(line.encode()) + 1 for line in hidden) > len(marker[0])


def test_lines_that_differ_in_a_name_are_not_all_shown():
    refrain = "".join(
        f"check {name(n)}.rows ... ERROR:root:{name(n)}: rejected a bad row on purpose\n{routine(3, n)}"
        for n in range(100, 140)
    )
    text = shrink(refrain + routine(40) + "ld: cannot find -lledger\nexit status 1\n").text
    assert "cannot find -lledger" in text
    assert text.count("rejected a bad row") <= 6


def test_every_item_of_an_unknown_checkers_list_is_shown():
    items = [f"  {n:02}. [L{n * 7}] 301 https://{name(n * 91)}.example/ has moved" for n in range(1, 13)]
    items[8] = "  09. [L63] https://shop.example/ Failed to open TCP connection: Connection refused"
    text = shrink(
        github(github_step("./links", routine(300) + "\n".join(items) + "\n" + routine(90), 1))
    ).text
    assert [item for item in items if item not in text] == []


def test_a_failed_step_may_end_on_a_long_list_of_plain_names():
    files = [f"src/{name(n)}.go" for n in range(100, 125)]
    text = shrink(github(github_step("./style", routine(400) + "\n".join(files) + "\n", 1))).text
    assert [file for file in files if file not in text] == []


def test_a_repeated_error_is_shown_where_it_first_came():
    errors = "".join(
        f"[16:4{n}:00] launcher - Error: unable to compile the specs\n{routine(100)}" for n in range(8)
    )
    assert "[16:40:00] launcher" in shrink(github(github_step("./e2e", errors, 1))).text


def test_a_step_that_fails_in_silence_comes_with_the_end_of_the_one_before():
    earlier = github_step("./report", routine(300) + "the ledger is 12 cents off\n")
    assert "12 cents off" in shrink(github(earlier, github_step("test -f balanced", "", 1))).text


def test_the_one_line_that_is_like_no_other_is_shown_far_from_the_notice():
    files = "".join(f"data/{name(n)}.json\n" for n in range(100, 600))
    log = f"symlink has no referent: font.woff2\n{files}error: some were left out (see previous errors)\n"
    assert "symlink has no referent" in shrink(log, exit_code=23).text


def test_a_tools_errors_do_not_hide_a_clear_error_before_them():
    later = "".join(
        f"probe{n}.c:1:10: fatal error: {name(n)}.h: No such file or directory\n" for n in range(3)
    )
    log = f"{routine(100)}configure: error: libdecnum is needed\n{routine(300)}{later}exit status 1\n"
    assert "libdecnum is needed" in shrink(log).text


def test_a_prompt_is_no_part_of_the_error_above_it():
    log = routine(300) + "ERROR: the gemspec names a missing file\n+ rm -rv lib\n+ rm -rv test\n"
    assert shrink(log, exit_code=1).report.findings()[0].lines == (301, 301)


def test_in_doubt_the_lines_before_an_exit_status_are_shown_however_often_they_come():
    checks = "".join(f"?? case{n}\n< {n} deletions\n> {n} removals\n" for n in range(400))
    clean_up = "".join(f"delete {name(n)}.out\n" for n in range(300))
    assert "< 399 deletions\n> 399 removals" in shrink(f"{checks}Exit code: 1\n{clean_up}").text


def test_the_probe_on_which_configure_gave_up_is_shown_and_no_other():
    case = next(case for case in cases("logs") if case.name == "logs/autoconf-missing-library")
    text = shrink(case.data).text
    assert "cannot find -ldecnum" in text
    assert "windows.h" not in summary_of(shrink(case.data))


def test_an_error_in_plain_text_comes_with_its_statement_and_its_detail():
    rows = "".join(f"{n}\t{name(n)} {name(n * 3)}\n" for n in range(600))
    error = "ALTER TABLE t ADD UNIQUE (a);\nERROR:  no index was made\nDETAIL:  Key (A) is duplicated.\n"
    assert error in shrink(rows + error + rows, type="text").text


def test_a_leak_is_named_although_no_word_calls_it_an_error():
    leak = "==7== 96 bytes in 1 blocks are definitely lost in loss record 1\n==7==    at 0x1: load (m.c:3)\n"
    assert "definitely lost" in summary_of(shrink(routine(300) + leak + routine(100), exit_code=1))


def test_what_only_the_failed_test_printed_is_shown_among_like_accounts():
    def account(n, result, more=""):
        return f"{result}: shop :: price_{n}\n# RUN: at line 1\n# executed command: ./price {n}\n{more}--\n"

    accounts = [account(n, "PASS") for n in range(200)]
    accounts[60] = account(60, "FAIL", "# .--- stdout\n" * 20 + "# | -band: hot\n# | +band: warm\n")
    assert "# | -band: hot\n# | +band: warm\n" in shrink("".join(accounts), exit_code=1).text


def test_the_output_that_a_driver_quotes_under_its_notice_is_shown():
    quoted = "".join(f"  {name(n)} has {name(n * 31)} where {name(n * 17)} was\n" for n in range(100, 113))
    log = f"{routine(200)}Running the tests in all.R failed.\nLast 13 lines of output:\n{quoted}"
    assert quoted in shrink(log + routine(200), exit_code=1).text


def test_a_diff_far_from_the_end_is_shown_with_both_sides():
    change = "-    size=size, kind=kind\n+    size=size,\n+    kind=kind,\n"
    diff = f"--- a/cart.py\n+++ b/cart.py\n@@ -1,2 +1,3 @@\n call(\n{change}"
    assert change in shrink(routine(200) + diff + routine(200), exit_code=1).text


def test_what_a_listed_test_printed_before_its_result_is_shown():
    rows = [f"PASS {name(n)} works\n" for n in range(100, 400)]
    for n in range(20, 140, 20):
        rows[n] = f"001+ {name(n * 13)} rows are left over\nFAIL {name(n)} empties the pool\n"
    assert f"001+ {name(260)} rows are left over" in shrink("".join(rows), exit_code=1).text


def test_a_lone_warning_of_an_earlier_command_is_shown_with_the_error():
    warning = (
        "CMake Warning:\n  Manually-specified variables were not used by the project:\n\n    SHARED_LIB\n\n"
    )
    log = f"+ cmake .\n{warning}+ make\n{routine(300)}+ ./pack\nerror: File not found: libcart.so\n"
    assert "    SHARED_LIB\n" in shrink(log).text


def test_of_many_warnings_the_one_that_names_the_errors_symbol_is_shown():
    warnings = [
        f"{name(n)}.c:1:1: warning: {name(n)} {'is ' * (n % 9)}{name(n * 7)}\n" for n in range(100, 130)
    ]
    warnings[4] = "cart.c:9:1: warning: implicit declaration of function 'Cart_FromRow'\n"
    log = f"{''.join(warnings)}{routine(300)}ImportError: cart.so: undefined symbol: Cart_FromRow\n"
    assert warnings[4] in shrink(log).text
