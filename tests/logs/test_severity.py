"""How alarming one line is."""

import pytest

from compactor.formats.log.parse.severity import severity
from compactor.formats.log.scan.levels import ERROR, FATAL, LOGGED, PLAIN, ROUTINE, SUSPECT, WARNING
from compactor.formats.log.watch import ErrorWatch


@pytest.mark.parametrize(
    ("line", "level"),
    [
        ("tests/test_io.py::test_error_handling PASSED", ROUTINE),
        ("  ✓ fails loudly on a fatal error", ROUTINE),
        ("cc -Werror -Wno-error=unused -c error.c", PLAIN),
        ("Finished with 0 errors and no warnings", PLAIN),
        ("job done error=null failures: 0", PLAIN),
        ("No syntax errors detected in src/cart.php", PLAIN),
        ("  8: close reports an error                     ok", ROUTINE),
        ("handles a timeout         +++ OK, passed 200 tests.", ROUTINE),
        ("[pass] Error should be cleared", ROUTINE),
        ("[fail] Entities are read", ERROR),
        (" ----- FAILED[data]: test_cart.R<32--32>", ERROR),
        ("── Failure ('test-cart.R:17'): sums ──", ERROR),
        (" 232 | ERROR | Visibility must be declared", LOGGED),
        ("curl: (7) Failed to connect to 127.0.0.1 port 8000", LOGGED),
        ("hint: to suppress this warning, call:", PLAIN),
        ("[         0 tests failed          ]", PLAIN),
        ("# ERROR: 0", PLAIN),
        ("(Use `node --trace-warnings ...` to show where the warning was created)", PLAIN),
        ("#   Failed (TODO) test at t/cart.t line 4.", ROUTINE),
        ("   Severity: High   Confidence: High", ERROR),
        ("failed to find files to archive: no match", LOGGED),
        ("expected 'eur' to deeply equal 'EUR'", LOGGED),
        ("error: Uncaught (in promise) NotCapable: Requires write access", FATAL),
        ("1  0.000  0.000  decoder.py:20(JSONDecodeError)", PLAIN),
        ("add_column(:jobs, :error, :text)", PLAIN),
        ("a.py:3: DeprecationWarning: fork() may lead to deadlocks", WARNING),
        ("Undefined subroutine &Shop::reserve called at t/stock.t line 14.", ERROR),
        ("Błąd: nie można otworzyć pliku", ERROR),
        ("对账完成，错误数=0", PLAIN),
        ("    except KeyError:", PLAIN),
        ("10:00:00 INFO mapped /error to errorHandler", PLAIN),
        ("checking for dlopen... no such file", PLAIN),
        ("a.c:1:2: warning: unused variable 'error'", WARNING),
        ("a.py:3: DeprecationWarning: use b", WARNING),
        ("the upload was rejected", SUSPECT),
        ("注文の保存に失敗しました", SUSPECT),
        ("la conexión falló", SUSPECT),
        ("10:00:00 ERROR queue is full", LOGGED),
        ('{"level":50,"msg":"stopped"}', LOGGED),
        ('1.2.3.4 - - [01/Mar/2026:10:00:00] "GET / HTTP/1.1" 502 9', LOGGED),
        ("E0301 10:00:00.000000 1 main.go:9] lost the lease", LOGGED),
        ("cp: cannot stat 'a': No such file or directory", LOGGED),
        ("a.c:1:2: Fehler: »x« nicht deklariert", ERROR),
        ("a.c:1:2: erreur\u00a0: « x » non déclaré", ERROR),
        ("错误：找不到符号", ERROR),
        ("java.io.IOException: Broken pipe", ERROR),
        ("panic: nil map", FATAL),
        ("run.sh: line 2: 4711 Killed    ./index", FATAL),
        ("Memory cgroup out of memory: Killed process 7", FATAL),
    ],
)
def test_severity(line, level):
    assert severity(line) == level


def test_the_watch_reports_each_kind_of_error_once():
    watch = ErrorWatch()
    fresh = watch.feed(b"fine\nerror: lost 1\nerr") + watch.feed(b"or: lost 2\npanic: x\n0 errors\n")
    assert (fresh, watch.errors, watch.lines) == (["error: lost 1", "panic: x"], 3, 5)
