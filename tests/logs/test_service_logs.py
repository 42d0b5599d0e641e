"""A service's log: true counts by level, each rare alert, and the commonest messages."""

from made_logs import name, summary_of
from support import cases, shrink

LOGS = {case.name.partition("/")[2]: case for case in cases("logs")}


def events(count=600, header="2026-03-01 10:00:00 INFO "):
    return [f"{header}served item {number}\n" for number in range(count)]


def test_the_summary_has_levels_the_worst_alert_and_the_span():
    assert summary_of(LOGS["service-logfmt-slog"].shrink()) == (
        "log: 311 lines, 21 ERROR, 9 WARN, 281 INFO | ledger append failed: no space left on device"
        " | 2026-12-25T05:26:01 to 05:26:03"
    )


def test_errors_give_a_service_no_outcome():
    assert shrink("".join(events()) + "2026-03-01 10:00:00 ERROR the queue is full\n").ok is None


def test_templates_go_by_the_message_and_not_by_the_prefix():
    lines = [
        f"2026-03-01 10:00:00 INFO [{name(n)}] {'opened session' if n % 3 else 'closed socket'} {n}\n"
        for n in range(600)
    ]
    assert (
        "\n400x INFO opened session 1 [line 2]\n200x INFO closed socket 0 [line 1]\n"
        in shrink("".join(lines)).text
    )


def test_a_rare_line_without_an_error_word_is_shown():
    lines = events(5000)
    lines[2500] = "2026-03-01 10:00:00 INFO leader changed to node b\n"
    assert "1x INFO leader changed to node b [line 2501]" in shrink("".join(lines), max_bytes=600).text


def test_a_stack_in_a_json_line_is_unfolded():
    assert "\n  at settle (/home/dev/shop/server.js:4:10)\n" in LOGS["service-jsonl-pino"].shrink().text


def test_a_logged_error_stays_with_its_exception_of_several_lines():
    lines = events()
    lines[300] = (
        "2026-03-01 10:00:00 ERROR settlement rolled back\njava.sql.SQLException: out of range:\n"
        "update accounts\nset balance = 4000000000\n\tat shop.Settle.run(Settle.java:5)\n"
    )
    text = shrink("".join(lines), max_bytes=600).text
    assert [line for line in lines[300].splitlines() if line.strip() not in text] == []


def test_one_crashed_process_does_not_fail_a_log_of_several():
    lines = events(header="Mar  1 10:00:00 app01 web[7]: ")
    lines[300] = "Mar  1 10:00:00 app01 worker[8]: panic: nil map\n"
    output = shrink("".join(lines))
    assert output.ok is None
    assert "| worker[8]: panic: nil map |" in output.text


def test_fields_between_bars_are_a_log_and_no_table():
    output = shrink("".join(events(header="20260301-10:00:00:123|Cart|4711|")))
    assert "\n600x Cart|4711|served item 0 [line 1]\n" in output.text


def test_alerts_that_name_trouble_come_before_a_dump_of_the_same_level():
    dump = [f"2026-03-01 10:00:00 FATAL {name(n)} {name(n * 7)} flag is clear\n" for n in range(60)]
    alerts = ["2026-03-01 10:00:00 FATAL mount failed on the data volume\n"] * 9
    assert "| 9x mount failed on the data volume |" in summary_of(shrink("".join(events() + dump + alerts)))


def test_a_few_level_words_in_messages_are_not_counted_as_levels():
    lines = events(header="Mar  1 10:00:00 app01 web[7]: ")
    lines[300] = "Mar  1 10:00:00 app01 web[7]: the client sent ERROR and left\n"
    assert summary_of(shrink("".join(lines))).startswith("log: 600 lines | ")


def test_a_report_between_the_events_keeps_its_errors():
    events = "".join(f'time="2026-03-04T10:00:{n % 60:02}Z" level=debug msg="tick {n}"\n' for n in range(300))
    assert "✗ 'p(95)<200' p(95)=359ms" in shrink(f"{events}\n    ✗ 'p(95)<200' p(95)=359ms\n\n{events}").text
