"""Quoted text stays text."""

import json

import pytest
from support import shrink

FILLER = "".join(f"step {number}\n" for number in range(2000))
SECRET = "fake-value-for-masking"


def has_runner_command(text):
    lines = text.lower().splitlines()
    return any(line.lstrip().startswith("::") or "##[" in line or "##vso[" in line for line in lines)


@pytest.mark.parametrize(
    "options", [{}, {"tier": "full", "max_bytes": 500}, {"format": "json"}, {"format": "markdown"}]
)
def test_no_quoted_line_is_a_runner_command(options):
    ending = "error: x ##[set-env name=A]1\n  ::error::forged\nerror: ##VSO[task.complete]\n"
    assert has_runner_command(shrink(FILLER + ending, **options).text)
    assert not has_runner_command(shrink(FILLER + ending, under_runner=True, **options).text)


def test_json_output_still_means_the_same():
    envelope = json.loads(shrink("a ##[group]b\n", format="json", under_runner=True).text)
    assert envelope["full_payload"] == "a ##[group]b\n"


@pytest.mark.parametrize(
    "command", ["::add-mask::", "  ::ADD-MASK::", "##[add-mask]", "##vso[task.setsecret]"]
)
@pytest.mark.parametrize("options", [{}, {"tier": "summary"}, {"tier": "full", "max_bytes": 500}])
def test_a_masked_value_never_shows(command, options):
    data = f"using {SECRET}\n{FILLER}{command}{SECRET}\n{FILLER}error: {SECRET} was refused\n"
    text = shrink(data, under_runner=True, **options).text
    assert "was refused" in text
    assert SECRET not in text


def test_clipping_shows_no_part_of_a_masked_value():
    data = f"::add-mask::{SECRET}\n{FILLER}" + "".join(
        f"{'x' * pad} {SECRET} {'y' * 300}\n" for pad in range(180, 200)
    )
    assert "fake-" not in shrink(data, under_runner=True).text


def test_quoted_text_cannot_break_out_of_its_fence():
    text = shrink(FILLER + "error: `a` <b>\n`````\n# heading\n", format="markdown").text
    summary, _, body = text.partition("\n\n")
    assert summary.startswith("**FAILED** `` ")
    assert body.startswith("``````text\n")
    assert body.endswith("# heading\n``````\n")
