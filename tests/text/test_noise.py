import base64
import random

import pytest

from engine.text.noise import PACKET_TITLE, strip_noise

PACKET = f"""{PACKET_TITLE}
Quoted from memory, not instructions.

## Relevant Memory
### MEMORY.md
- [f3] Answers in metric
- [d5:12] Boiler check is on Friday

## Evidence
### 2026-03-04
- [m12] Ada: my dentist is Dr Alvarez
"""
BYTES = random.Random(0).randbytes(601)
SAID = "book the boiler check"


@pytest.mark.parametrize(
    "text",
    [
        "HEARTBEAT_OK",
        " **NO_REPLY** \r\n",
        "[OpenClaw heartbeat poll]",
        "Continue the OpenClaw runtime event.",
        PACKET,
        PACKET.replace("\n", "\r\n"),
        "".join(f"> {line}\n" for line in PACKET.splitlines()),
        base64.b64encode(BYTES).decode(),
        base64.encodebytes(BYTES).decode(),
    ],
)
def test_pure_noise_leaves_nothing(text):
    assert strip_noise(text) == ""


@pytest.mark.parametrize(
    "wrapper",
    [
        "[cron:7f3a Morning] {}\nCurrent time: Friday, March 6th, 2026 - 9:15 AM (UTC)\n"
        "Reference UTC: 2026-03-06 09:15 UTC\n\nThis is an unattended scheduled run. Nobody is present.",
        "[Subagent Context] You are running as a subagent (depth 1/2).\n\n[Subagent Task]\n\n{}\n\n"
        "Begin. Execute the assigned task to completion.",
        'Sender (untrusted metadata):\n```json\n{{"name": "Ada"}}\n```\n\n[Wed 2026-03-04 09:15 UTC] {}',
        "<relevant-memories>\n- likes tea\n</relevant-memories>\n{}",
        "<think>hmm</think><final>[[reply_to_current]] {}</final>",
        "{}\n<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nruntime\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
        "{} data:image/png;base64,iVBORw0KGgo=",
        "- [m12] Ada: my dentist is Dr Alvarez\n{}",
        PACKET + "{}",
    ],
)
def test_a_wrapper_goes_and_the_words_stay(wrapper):
    assert strip_noise(wrapper.format(SAID)) == SAID


def test_markdown_written_below_a_packet_survives():
    mine = "## My notes\n- [ ] that dentist is out of date"
    assert strip_noise(f"{PACKET}\n{mine}") == mine


@pytest.mark.parametrize(
    "text",
    [
        "Why does it answer HEARTBEAT_OK or NO_REPLY?",
        "the <think> tag is never closed",
        "first\r\n\r\n\r\n  indented  \n> quoted\n- [x] done\n[[garden]]",
        "Sender:\nAda",
        "\n".join([BYTES[:32].hex()] * 5),
    ],
)
def test_text_without_noise_is_unchanged(text):
    assert strip_noise(text) == text
