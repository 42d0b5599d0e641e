"""Output that cannot be captured without a package feed, written after the tools' documented forms."""

import pytest
from support import shrink

DOTNET = """\
  Failed Shop.Tests.CartTests.Total [12 ms]
  Error Message:
   Assert.Equal() Failure: Values differ
Expected: 5
Actual:   4
  Stack Trace:
     at Shop.Tests.CartTests.Total() in /src/CartTests.cs:line 14
   at System.Reflection.MethodBaseInvoker.InvokeWithNoArgs(Object obj, BindingFlags invokeAttr)

Failed!  - Failed:     1, Passed:    40, Skipped:     0, Total:    41, Duration: 30 ms - Shop.Tests.dll
"""
GRADLE = """\
> Task :app:test

CartTest > total() FAILED
    org.opentest4j.AssertionFailedError: expected: <5> but was: <4>
        at app//org.junit.jupiter.api.AssertEquals.failNotEqual(AssertEquals.java:197)
        at app//shop.CartTest.total(CartTest.java:14)

41 tests completed, 1 failed

> Task :app:test FAILED

FAILURE: Build failed with an exception.

* What went wrong:
Execution failed for task ':app:test'.
> There were failing tests. See the report at: file:///src/app/build/reports/tests/test/index.html

* Try:
> Run with --scan to get full insights.

BUILD FAILED in 9s
"""
TESTIFY = """\
--- FAIL: TestTotal (0.00s)
    cart_test.go:14:\x20
        \tError Trace:\t/src/cart_test.go:14
        \tError:      \tNot equal:\x20
        \t            \texpected: 5
        \t            \tactual  : 4
        \tTest:       \tTestTotal
FAIL
FAIL\tshop/cart\t0.004s
"""
NOISE = "".join(f"restored package number {number}\n" for number in range(400))


@pytest.mark.parametrize(
    ("failure", "tool", "facts"),
    [
        (DOTNET, "dotnet test", ("CartTests.Total [", "Expected: 5", "Actual:   4", "CartTests.cs:line 14")),
        (GRADLE, "JUnit", ("total() FAILED", "<5> but was: <4>", "CartTest.java:14", "':app:test'.")),
        (TESTIFY, "go test", ("TestTotal", "cart_test.go:14", "expected: 5", "actual  : 4")),
    ],
    ids=["dotnet", "gradle", "testify"],
)
def test_the_whole_failure_is_kept(failure, tool, facts):
    summary, _, body = shrink(NOISE + failure + NOISE, max_bytes=900).text.partition("\n")
    assert summary.startswith(f"FAILED {tool}: ")
    assert [fact for fact in facts if fact not in body] == []


def test_dotnet_test_passes():
    verdict = "Passed!  - Failed:     0, Passed:    41, Skipped:     0, Total:    41, Duration: 30 ms\n"
    assert shrink(NOISE + verdict).ok is True
